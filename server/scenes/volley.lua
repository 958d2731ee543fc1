-- Volleyball for heads. Every rally is a point, and whoever wins it serves the next.

local TOUCHES = 3
local POINTS, LEAD, POINTS_MAX = 7, 2, 11
local SAME_TOUCH_S = 0.15 -- A head that follows through may meet the ball again at once.
local DEAD_BALL_S = 6     -- No flight lasts this long: the ball lies on a head, or on the net.
local POINT_S, SERVE_S = 1, 1.2
local QUICKEN_EVERY, QUICKEN_BY, PACE_MAX = 6, 1.15, 4 -- So that no rally goes on for ever.

local SCENE = game.scene()
local LEFT, RIGHT = SCENE.teams[1].name, SCENE.teams[2].name
local NET_X, DROP = SCENE.size[1] / 2, SCENE.balls[1]
local TOP_SPEED, WEIGHT = DROP.max_speed, (DROP.mass or 1) * SCENE.gravity[2]

local function rival_of(team) return team == LEFT and RIGHT or LEFT end

local function title(team) return (team:gsub("^%l", string.upper)) end

local function ball() return game.balls()[1] end

local function wins_with(score, against)
  return score >= POINTS_MAX or (score >= POINTS and score - against >= LEAD)
end

-- The ball flies the same curves, `pace` times as fast as at the serve.
local function set_pace(pace)
  if pace == state.pace then return end
  local now, change = ball(), pace / state.pace
  state.pace = pace
  game.set_ball{
    ball = now.id, vx = now.vx * change, vy = now.vy * change, max_speed = TOP_SPEED * pace,
    force = {0, WEIGHT * (pace * pace - 1)},
  }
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
  state.in_play, state.touches, state.side, state.returns = false, 0, nil, 0
  stop_timers()
  set_pace(1)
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

local function count_return()
  state.returns = state.returns + 1
  if state.returns % QUICKEN_EVERY ~= 0 or state.pace == PACE_MAX then return end
  set_pace(math.min(PACE_MAX, state.pace * QUICKEN_BY))
  game.show_message{text = "Faster!", seconds = 1}
  game.play_effect{name = "bell"}
end

local function touch(bat)
  local team, now = game.bat(bat).team, game.time()
  if team == state.side and now - state.touched_at < SAME_TOUCH_S then return end
  if state.side and team ~= state.side then count_return() end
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
  state.server, state.pace = LEFT, 1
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
