-- Kick-offs, goals and overtime, for any pitch with two teams of runners: all that it knows comes
-- from the scene. docs/games.md says what a pitch of your own needs.

local KICK_OFF_S = 10 -- After this the ball is anybody's.
local CELEBRATION_S = 2.5
local OVERTIME_S = 120
local NAME_LETTERS = 20

local SCENE = game.scene()
local HAS_CLOCK = SCENE.match ~= nil and (SCENE.match.time or 0) > 0

-- ---- What the scene says -------------------------------------------------------------------------

local TEAMS, STARTS = {}, {}
for _, bat in ipairs(SCENE.bats) do
  if bat.team then
    if not STARTS[bat.team] then TEAMS[#TEAMS + 1], STARTS[bat.team] = bat.team, {} end
    table.insert(STARTS[bat.team], bat)
  end
end
assert(#TEAMS > 0 and SCENE.balls[1], "football needs a ball, and bats that are on teams")

local function barrier_of(team) return team .. "KO" end

local LAYERS = {default = true}
for _, list in ipairs{SCENE.balls, SCENE.bats, SCENE.walls or {}} do
  for _, thing in ipairs(list) do
    for _, layer in ipairs(thing.group or {}) do LAYERS[layer] = true end
  end
end

local BARRIERS = {}
for _, team in ipairs(TEAMS) do BARRIERS[barrier_of(team)] = LAYERS[barrier_of(team)] end

-- What a bat meets in open play.
local function open_mask(bat)
  local listed, mask = {}, {}
  for _, layer in ipairs(bat.mask or {}) do listed[layer] = true end
  for layer in pairs(bat.mask and listed or LAYERS) do
    if not BARRIERS[layer] then mask[#mask + 1] = layer end
  end
  return mask
end

local function rival_of(team) return team == TEAMS[1] and TEAMS[2] or TEAMS[1] end

local function title(team) return (team:gsub("^%l", string.upper)) end

local function name_of(bat)
  local name = bat.name or ""
  if name == "" then return title(bat.team) end
  return name:sub(1, (utf8.offset(name, NAME_LETTERS + 1) or 0) - 1)
end

-- ---- The kick-off --------------------------------------------------------------------------------

-- Everybody meets the barriers of these teams, and no others.
local function raise_barriers(teams)
  if not next(BARRIERS) then return end
  for index, bat in ipairs(SCENE.bats) do
    local mask = open_mask(bat)
    for _, team in ipairs(teams) do
      if BARRIERS[barrier_of(team)] then mask[#mask + 1] = barrier_of(team) end
    end
    game.set_bat{bat = index - 1, mask = mask}
  end
end

-- Those who play take their team's first starts. The others wait at the rest, for whoever joins.
local function line_up(team)
  local taken = 0
  for _, seated in ipairs{true, false} do
    for _, bat in ipairs(game.bats(team)) do
      if bat.seated == seated then
        taken = taken + 1
        game.place_bat{bat = bat.id, x = STARTS[team][taken].x, y = STARTS[team][taken].y}
      end
    end
  end
end

local function put_balls_back()
  for index, ball in ipairs(game.balls()) do
    local start = SCENE.balls[index]
    if start and (index == 1 or ball.name == "reset") then
      game.place_ball{ball = ball.id, x = start.x, y = start.y, vx = start.vx, vy = start.vy}
    end
  end
end

local function await_kick_off()
  state.stage, state.touched, state.passed = "kick-off", nil, nil
  raise_barriers{state.kicker}
  game.switch_clock{enabled = false}
  game.set_timer{name = "kick-off", seconds = KICK_OFF_S}
  game.show_message{text = title(state.kicker) .. " to kick off"}
  game.play_effect{name = "whistle"}
end

local function open_play(message)
  state.stage = "open"
  raise_barriers{}
  game.switch_clock{enabled = true}
  game.set_timer{name = "kick-off", seconds = 0}
  game.show_message{text = message, seconds = message and 2}
end

-- ---- Goals ---------------------------------------------------------------------------------------

local function note_touch(bat)
  if bat ~= state.touched then state.touched, state.passed = bat, state.touched end
end

local function describe_goal(team)
  local scorer = state.touched and game.bat(state.touched)
  local passer = state.passed and game.bat(state.passed)
  if not (scorer and scorer.team) then return "Goal for " .. title(team) .. "!" end
  if scorer.team ~= team then return "Own goal by " .. name_of(scorer) end
  local assist = passer and passer.team == team and " Assist: " .. name_of(passer) or ""
  return "Goal by " .. name_of(scorer) .. "!" .. assist
end

local function score(team)
  state.stage, state.kicker = "celebration", rival_of(team)
  game.switch_clock{enabled = false}
  game.show_message{text = describe_goal(team)}
  game.play_effect{name = "cheer", x = SCENE.size[1] / 2, y = SCENE.size[2] / 2, text = "GOAL!"}
  game.set_timer{name = "celebration", seconds = CELEBRATION_S}
  game.set_score{team = team, score = game.match().score[team] + 1}
end

-- ---- Handlers ------------------------------------------------------------------------------------

local timers, events = {}, {}

timers["kick-off"] = function() open_play("The ball is free") end

function timers.celebration()
  for _, team in ipairs(TEAMS) do line_up(team) end
  put_balls_back()
  await_kick_off()
end

function timers.Overtime() game.end_match{draw = true} end

function events.timer(event)
  if timers[event.name] then timers[event.name]() end
end

-- After a wait for players in mid-match, play goes on from where it was.
function events.play()
  if state.stage == "countdown" then await_kick_off() end
end

function events.goal(event)
  -- A ball may go in with the very touch that takes the kick-off.
  if state.stage == "kick-off" then open_play() end
  if state.stage == "open" then score(event.team) end
end

function events.kick(event) note_touch(event.bat) end

function events.hit(event)
  if event.with == "bat" then note_touch(event.other) end
end

-- The next to take an empty seat comes on in their own half.
function events.quit(event)
  local start = SCENE.bats[event.bat + 1]
  if not game.bat(event.bat).seated then game.place_bat{bat = event.bat, x = start.x, y = start.y} end
end

function on_start()
  state.stage, state.kicker = "countdown", TEAMS[1]
  raise_barriers(TEAMS)
  if game.match().phase == "playing" then await_kick_off() end
end

function on_event(event)
  if events[event.type] and game.match().phase ~= "over" then events[event.type](event) end
end

function on_tick()
  if state.stage == "kick-off" then
    local ball = game.balls()[1]
    if not ball or ball.speed > 0 then open_play() end
  elseif state.stage == "open" and HAS_CLOCK and not state.overtime and game.match().clock == 0 then
    state.overtime = true
    game.set_timer{name = "Overtime", seconds = OVERTIME_S, visible = true}
    game.show_message{text = "Overtime: the next goal wins", seconds = 4}
    game.play_effect{name = "whistle"}
  end
end
