-- Volleyball for heads. Every rally is a point, and whoever wins it serves the next.

local TOUCHES = 3
local POINTS, LEAD, POINTS_MAX = 7, 2, 11
local SAME_TOUCH_S = 0.15 -- A head that follows through may meet the ball again at once.
local DEAD_BALL_S = 6     -- No flight lasts this long: the ball lies on a head, or on the net.
local POINT_S, SERVE_S = 1, 1.2

local SCENE = game.scene()
local LEFT, RIGHT = SCENE.teams[1].name, SCENE.teams[2].name
local NET_X, DROP = SCENE.size[1] / 2, SCENE.balls[1]

local function rival_of(team) return team == LEFT and RIGHT or LEFT end

local function title(team) return (team:gsub("^%l", string.upper)) end

local function ball() return game.balls()[1] end

local function wins_with(score, against)
  return score >= POINTS_MAX or (score >= POINTS and score - against >= LEAD)
end

-- ---- Serving -------------------------------------------------------------------------------------

local function stop_timers()
  for _, name in ipairs{"point", "serve", "dead"} do game.set_timer{name = name, seconds = 0} end
end

-- The ball hangs over the server's side for a moment, so that they can get under it.
local function offer_serve()
  local score, id = game.match().score, ball().id
  local left, right = score[LEFT], score[RIGHT]
  local decides = wins_with(left + 1, right) or wins_with(right + 1, left)
  state.in_play, state.touches, state.side = false, 0, nil
  stop_timers()
  game.place_ball{ball = id, x = state.server == LEFT and DROP.x or 2 * NET_X - DROP.x, y = DROP.y}
  game.hold_ball{ball = id}
  game.show_message{text = (decides and "Match point. " or "") .. title(state.server) .. " to serve"}
  game.set_timer{name = "serve", seconds = SERVE_S}
end

local function serve()
  local held = ball()
  state.in_play = true
  game.place_ball{ball = held.id, x = held.x, y = held.y}
  game.show_message{}
  game.play_effect{name = "whistle"}
  game.set_timer{name = "dead", seconds = DEAD_BALL_S}
end

-- ---- The rally -----------------------------------------------------------------------------------

local function award(team, reason)
  local score, dead = game.match().score, ball()
  state.in_play, state.server = false, team
  stop_timers()
  game.hold_ball{ball = dead.id}
  game.set_score{team = team, score = score[team] + 1}
  game.show_message{text = (reason and reason .. ". " or "") .. "Point to " .. title(team)}
  if reason then game.play_effect{name = "foul", x = dead.x, y = dead.y} end
  if wins_with(score[team] + 1, score[rival_of(team)]) then return game.end_match{winner = team} end
  game.set_timer{name = "point", seconds = POINT_S}
end

local function touch(bat)
  local team, now = game.bat(bat).team, game.time()
  if team == state.side and now - state.touched_at < SAME_TOUCH_S then return end
  state.touches = team == state.side and state.touches + 1 or 1
  state.side, state.touched_at = team, now
  if state.touches > TOUCHES then return award(rival_of(team), "Four touches") end
  game.set_timer{name = "dead", seconds = DEAD_BALL_S}
  if state.touches == TOUCHES then game.show_message{text = "Third touch", seconds = 1} end
end

-- ---- Handlers ------------------------------------------------------------------------------------

local timers = {point = offer_serve, serve = serve}

function timers.dead() award(ball().x < NET_X and RIGHT or LEFT, "Held ball") end

function on_start()
  state.server = LEFT
  if game.match().phase == "playing" then offer_serve() end
end

function on_event(event)
  if game.match().phase ~= "playing" then return end
  if event.type == "play" then
    offer_serve() -- A rally that a wait for players broke off is played again.
  elseif event.type == "timer" and timers[event.name] then
    timers[event.name]()
  elseif state.in_play and event.type == "goal" then
    award(event.team)
  elseif state.in_play and event.type == "hit" and event.with == "bat" then
    touch(event.other)
  end
end
