-- Eight-ball, by the rules of the World Pool-Billiard Association (WPA). docs/games.md says which
-- way the players' options go. A ball's id is its number, and lengths are in metres.

local CUE, EIGHT = 0, 8
local GROUPS = {solids = {1, 2, 3, 4, 5, 6, 7}, stripes = {9, 10, 11, 12, 13, 14, 15}}
local OPPOSITE = {solids = "stripes", stripes = "solids"}

local SHOT_CLOCK_S = 45
local TIMEOUTS_TO_FORFEIT = 3
local STALEMATE_SHOTS, STALEMATE_WARNING = 40, 6 -- In a row, with no ball pocketed.
local BREAK_CUSHIONS = 4 -- Object balls that must reach a cushion, if the break pockets none.
local NAME_LETTERS, NAME_BYTES = 12, 28 -- Three names must fit in a message, in any alphabet.

local LEFT, TOP, RIGHT, BOTTOM = 0.13, 0.13, 2.67, 1.4 -- The noses of the cushions.
local RADIUS = 0.028575
local HEAD_STRING, FOOT_SPOT = LEFT + (RIGHT - LEFT) / 4, RIGHT - (RIGHT - LEFT) / 4
local LONG_STRING = (TOP + BOTTOM) / 2
local RACK_GAP = 0.00005 -- No rack is perfect, and so no two breaks are alike.
local TRAY_Y, TRAY_PITCH = BOTTOM + 0.175, 0.085

local CLEAR = RADIUS + 0.001
local HANDS = {
  anywhere = {LEFT + CLEAR, TOP + CLEAR, RIGHT - CLEAR, BOTTOM - CLEAR},
  kitchen = {LEFT + CLEAR, TOP + CLEAR, HEAD_STRING - 0.001, BOTTOM - CLEAR},
}

-- ---- Players and groups --------------------------------------------------------------------------

local function other(bat) return 1 - bat end

local function group_of(ball)
  if ball ~= CUE and ball ~= EIGHT then return ball < EIGHT and "solids" or "stripes" end
end

local function balls_left(group)
  local left = {}
  for _, ball in ipairs(GROUPS[group]) do
    if not state.down[ball] then left[#left + 1] = ball end
  end
  return left
end

-- While the table is open, a player may claim a group that is all down by shooting at the eight.
local function is_on_eight(bat)
  local group = state.groups[bat]
  if group then return #balls_left(group) == 0 end
  return #balls_left("solids") == 0 or #balls_left("stripes") == 0
end

local function name_of(bat)
  local seat = game.bat(bat)
  local name = seat.name
  if not name or name == "" or name == game.bat(other(bat)).name then
    name = seat.team:gsub("^%l", string.upper)
  end
  local letters = 0
  for at in utf8.codes(name) do
    letters = letters + 1
    if letters > NAME_LETTERS or at > NAME_BYTES then return name:sub(1, at - 1) .. "…" end
  end
  return name
end

-- ---- What everyone sees --------------------------------------------------------------------------

local function standing(bat)
  local group = state.groups[bat]
  local left = balls_left(group)
  return ("%s (%s): %s"):format(name_of(bat), group, #left > 0 and table.concat(left, " ") or "the 8")
end

local function to_play()
  local name = name_of(state.turn)
  if state.breaking then return name .. " to break" end
  if state.hand == "kitchen" then return name .. " has ball in hand, behind the line" end
  return name .. (state.hand and " has ball in hand" or " to play")
end

local function announce()
  local news = state.news and state.news .. ". " or ""
  local groups = state.groups[0] and standing(0) .. " · " .. standing(1) or "The table is open"
  local left = STALEMATE_SHOTS - state.dry
  if left <= STALEMATE_WARNING then news = ("Stalemate in %d. "):format(left) .. news end
  game.show_message{text = news .. to_play() .. "\n" .. groups}
end

local function update_score()
  for bat, group in pairs(state.groups) do
    game.set_score{team = game.bat(bat).team, score = #GROUPS[group] - #balls_left(group)}
  end
end

-- ---- Moving balls by hand ------------------------------------------------------------------------

local function put_in_tray(ball)
  game.place_ball{ball = ball, x = (LEFT + RIGHT) / 2 + (ball - EIGHT) * TRAY_PITCH, y = TRAY_Y}
  game.hold_ball{ball = ball}
end

local function draw_from(list) return table.remove(list, math.random(#list)) end

-- The eight goes in the middle, and one ball of each group in the back corners.
local function rack()
  local groups = {{table.unpack(GROUPS.solids)}, {table.unpack(GROUPS.stripes)}}
  local first, second = draw_from(groups), groups[1]
  local fixed = {[5] = EIGHT, [11] = draw_from(first), [15] = draw_from(second)}
  local rest = table.move(second, 1, #second, #first + 1, first)
  local pitch, place = 2 * (RADIUS + RACK_GAP), 0
  local function jitter() return (math.random() - 0.5) * RACK_GAP end
  for row = 0, 4 do
    for column = 0, row do
      place = place + 1
      game.place_ball{
        ball = fixed[place] or draw_from(rest),
        x = FOOT_SPOT + row * pitch * math.sqrt(3) / 2 + jitter(),
        y = LONG_STRING + (column - row / 2) * pitch + jitter(),
      }
    end
  end
  game.place_ball{ball = CUE, x = HEAD_STRING - 0.1, y = LONG_STRING}
  state.breaking, state.hand = true, "kitchen"
end

-- On the foot spot, or as near behind it as there is room, or else in front of it.
local function spot(ball)
  for _, way in ipairs{{RIGHT - CLEAR, 0.002}, {LEFT + CLEAR, -0.002}} do
    for x = FOOT_SPOT, way[1], way[2] do
      if game.is_free(ball, x, LONG_STRING) then
        state.down[ball] = nil
        return game.place_ball{ball = ball, x = x, y = LONG_STRING}
      end
    end
  end
end

-- ---- Turns ---------------------------------------------------------------------------------------

local function start_clock() game.set_timer{name = "Shot", seconds = SHOT_CLOCK_S, visible = true} end

local function may_hit(bat, ball)
  if ball == EIGHT then return is_on_eight(bat) end
  return group_of(ball) == (state.groups[bat] or group_of(ball))
end

-- Lays the cue behind the cue ball, pointing at the nearest ball that may be hit.
local function point_cue(bat)
  local cue = game.ball(CUE)
  local least, away_x, away_y = math.huge, -1, 0
  for _, ball in ipairs(game.balls()) do
    if ball.id ~= CUE and not state.down[ball.id] and may_hit(bat, ball.id) then
      local dx, dy = cue.x - ball.x, cue.y - ball.y
      local distance = math.sqrt(dx * dx + dy * dy)
      if distance < least then least, away_x, away_y = distance, dx / distance, dy / distance end
    end
  end
  game.place_bat{bat = bat, x = cue.x + 4 * RADIUS * away_x, y = cue.y + 4 * RADIUS * away_y}
end

local function offer_shot()
  game.set_turn{bat = state.turn}
  if state.hand then
    if game.ball(CUE).parked then game.place_ball{ball = CUE, x = HEAD_STRING - 0.1, y = LONG_STRING} end
    game.give_ball{ball = CUE, bat = state.turn, area = HANDS[state.hand]}
  end
  point_cue(state.turn)
  start_clock()
  announce()
end

local function give_turn(bat, news)
  state.turn, state.news = bat, news
  offer_shot()
end

-- A foul on the break leaves the cue ball behind the head string.
local function call_foul(reason, hand)
  game.play_effect{name = "foul"}
  state.hand = hand
  give_turn(other(state.turn), "Foul: " .. reason)
end

local function finish(winner, how)
  game.show_message{text = name_of(winner) .. " wins: " .. how}
  game.end_match{winner = game.bat(winner).team}
end

-- ---- Judging a shot ------------------------------------------------------------------------------

local function count(set)
  local total = 0
  for _ in pairs(set) do total = total + 1 end
  return total
end

local function wrong_ball(shot)
  local group, first = state.groups[state.turn], shot.first
  if first == EIGHT then return not shot.on_eight and "the eight was hit first" end
  if group and group_of(first) ~= group then
    return (first < EIGHT and "a solid" or "a stripe") .. " was hit first"
  end
end

local function foul_in(shot)
  if shot.scratch then return "the cue ball was pocketed" end
  if not shot.first then return "no ball was hit" end
  if state.breaking then return nil end
  local wrong = wrong_ball(shot)
  if wrong then return wrong end
  if shot.stayed_in_kitchen then return "the cue ball must cross the line first" end
  if #shot.pocketed == 0 and not shot.cushion then return "no ball reached a cushion" end
end

local function judge_break(shot, foul)
  local is_weak = #shot.pocketed == 0 and count(shot.cushioned) < BREAK_CUSHIONS
  if is_weak and not state.reracked then
    state.reracked = true
    game.play_effect{name = "foul"}
    rack()
    return give_turn(other(state.turn), "Illegal break: four balls must reach a cushion")
  end
  state.breaking = false
  local news = state.down[EIGHT] and "The eight is spotted" or is_weak and "Illegal break" or nil
  if state.down[EIGHT] then spot(EIGHT) end
  if foul then return call_foul(foul, "kitchen") end
  give_turn(#shot.pocketed > 0 and state.turn or other(state.turn), news)
end

local function judge_eight(shot, foul)
  local bat = state.turn
  local is_claimed = state.groups[bat] or shot.first == EIGHT
  if not (shot.on_eight and is_claimed) then return finish(other(bat), "the eight went down too early") end
  if foul then return finish(other(bat), "a foul on the eight, as " .. foul) end
  game.set_score{team = game.bat(bat).team, score = EIGHT}
  game.play_effect{name = "cheer"}
  finish(bat, "the eight is down")
end

local function call_stalemate()
  game.show_message{text = ("Stalemate: no ball went down in %d shots"):format(STALEMATE_SHOTS)}
  game.end_match()
end

local function judge(shot)
  local bat, foul = state.turn, foul_in(shot)
  if state.breaking then return judge_break(shot, foul) end
  update_score()
  if state.down[EIGHT] then return judge_eight(shot, foul) end
  state.dry = #shot.pocketed == 0 and state.dry + 1 or 0
  if state.dry == STALEMATE_SHOTS then return call_stalemate() end
  if foul then return call_foul(foul, "anywhere") end

  local news
  if not state.groups[bat] and shot.pocketed[1] then
    local group = group_of(shot.pocketed[1])
    state.groups = {[bat] = group, [other(bat)] = OPPOSITE[group]}
    game.play_effect{name = "bell"}
    news = "The groups are decided"
    update_score()
  end
  for _, ball in ipairs(shot.pocketed) do
    if group_of(ball) == state.groups[bat] then return give_turn(bat, news) end
  end
  give_turn(other(bat))
end

-- ---- Events --------------------------------------------------------------------------------------

local on = {}

-- The end of a countdown releases every held ball, and comes again after a wait for players.
function on.play()
  for ball in pairs(state.down) do put_in_tray(ball) end
  offer_shot()
end

function on.shot()
  state.shot = {
    pocketed = {}, cushioned = {},
    on_eight = is_on_eight(state.turn), in_kitchen = state.hand == "kitchen",
  }
  if state.breaking then state.keep.breaker = other(state.turn) end
  state.hand, state.timeouts[state.turn] = nil, 0
  game.set_timer{name = "Shot", seconds = 0}
end

function on.leave(event, shot)
  if shot and event.ball == CUE then shot.in_kitchen = false end
end

function on.hit(event, shot)
  if not shot then return end
  if event.with == "wall" and shot.first then
    shot.cushion = true
    if event.ball ~= CUE then shot.cushioned[event.ball] = true end
  elseif event.with == "ball" and not shot.first and (event.ball == CUE or event.other == CUE) then
    shot.first = event.ball == CUE and event.other or event.ball
    -- The normal points from the other ball to the event's own.
    local x = event.point[1] + (event.ball == CUE and -1 or 1) * RADIUS * event.normal[1]
    shot.stayed_in_kitchen = shot.in_kitchen and x < HEAD_STRING
  end
end

function on.pocket(event, shot)
  if event.ball == CUE then
    if shot then shot.scratch = true end
    return
  end
  state.down[event.ball] = true
  put_in_tray(event.ball)
  if shot then table.insert(shot.pocketed, event.ball) end
end

function on.rest(_, shot)
  state.shot = nil
  if shot then judge(shot) end
end

function on.timer()
  local bat = state.turn
  state.timeouts[bat] = state.timeouts[bat] + 1
  if state.timeouts[bat] == TIMEOUTS_TO_FORFEIT then
    return finish(other(bat), name_of(bat) .. " ran out of time three times in a row")
  end
  call_foul("the shot clock ran out", state.breaking and "kitchen" or "anywhere")
end

-- Somebody who takes over a seat starts with a full clock and a clean record.
function on.join(event, shot)
  state.timeouts[event.bat] = 0
  if game.match().phase ~= "playing" then return end
  if event.bat == state.turn and not shot then start_clock() end
  announce()
end

function on_event(event)
  local handle = on[event.type]
  if handle and game.match().phase ~= "over" then handle(event, state.shot) end
end

function on_start()
  state.turn, state.groups, state.down = state.keep.breaker or 0, {}, {}
  state.timeouts, state.dry = {[0] = 0, 0}, 0
  rack()
end
