-- Pinball. The drop targets, the plunger and a dark shade over each painted lamp are balls of
-- infinite mass. Parking one costs a few bytes of a state, where switching a wall or a zone would
-- send the whole scene again.

local POINTS = {
  sling = 10, bumper = 100, inlane = 100, outlane = 500, lane = 250, target = 500, saucer = 1000, orbit = 1500,
  lanes = 2500, targets = 5000, skill = 5000, jackpot = 10000,
}
local SCORE_MAX = 999999999
local LANES, TARGETS, TIMES_MAX, HIGH_SCORES = 4, 6, 5, 5

local LAUNCH_SPEED = {least = 1140, most = 1370} -- The least clears the gate of the shooter lane.
local KICK_SPEED = {bumper = 440, sling = 430}   -- The least at which a ball leaves each.
local SLING_IMPULSE = 150                        -- A ball that only rolls along one does not fire it.
local SLING_RUN, SLING_REST_S = 3, 1.5
local PULL, PULL_S = 34, 1.2
local SAVE_S, SAUCER_S, NEXT_BALL_S, AUTO_LAUNCH_S = 10, 1, 1.5, 12
local WATCH_S, STILL_S, STILL_REACH = 0.5, 2, 10

local SCENE = game.scene()
local TEAM = SCENE.teams[1].name

local HOME = {} -- The first ball or zone of each name, as the scene has it.
for _, list in ipairs{SCENE.balls, SCENE.zones} do
  for _, thing in ipairs(list) do
    if thing.name then HOME[thing.name] = HOME[thing.name] or thing end
  end
end
local SHOOTER, SAUCER, PLUNGER = HOME.ball, HOME.saucer, HOME.plunger

local function between(least, most) return least + (most - least) * math.random() end

local function distance(a, b) return math.sqrt((a.x - b.x) ^ 2 + (a.y - b.y) ^ 2) end

local function say(text) game.show_message{text = text, seconds = 2.5} end

local function score() return game.match().score[TEAM] end

local function with_commas(number)
  return (("%d"):format(number):reverse():gsub("%d%d%d", "%0,"):reverse():gsub("^,", ""))
end

-- Scores, and gives the points as they are shown.
local function award(what)
  local points = POINTS[what] * state.times
  game.set_score{team = TEAM, score = math.min(SCORE_MAX, score() + points)}
  return with_commas(points)
end

local function effect(name, at, text) game.play_effect{name = name, x = at.x, y = at.y, text = text} end

local function balls_in_play()
  local list = {}
  for _, ball in ipairs(game.balls("ball")) do
    if not ball.parked then list[#list + 1] = ball end
  end
  return list
end

-- ---- Lamps ---------------------------------------------------------------------------------------

-- A lamp is on while its shade is away, and a target while it is down.
local function is_on(name) return game.ball(name).parked end

local function switch(name, on)
  if is_on(name) == on then return end
  if on then
    game.park_ball{ball = name}
  else
    game.place_ball{ball = name, x = HOME[name].x, y = HOME[name].y}
  end
end

local function all_on(prefix, count)
  for number = 1, count do
    if not is_on(prefix .. number) then return false end
  end
  return true
end

local function switch_all(prefix, count, on)
  for number = 1, count do switch(prefix .. number, on) end
end

local function set_times(times)
  state.times = times
  for number = 2, TIMES_MAX do switch("times lamp " .. number, number <= times) end
end

local function set_save(seconds)
  switch("save lamp", seconds > 0)
  game.set_timer{name = "save", seconds = seconds}
end

local function set_multiball(on)
  state.multiball = on
  switch("jackpot lamp", on)
  switch("multiball lamp", false)
  state.raise_targets = true
end

-- A target never comes up under a ball.
local function raise_targets()
  for _, ball in ipairs(balls_in_play()) do
    for number = 1, TARGETS do
      local target = HOME["target " .. number]
      if distance(ball, target) < ball.radius + target.radius then return end
    end
  end
  state.raise_targets = false
  switch_all("target ", TARGETS, false)
  switch_all("target lamp ", TARGETS, false)
end

-- ---- The plunger ---------------------------------------------------------------------------------

local function is_in_shooter_lane(ball)
  return math.abs(ball.x - SHOOTER.x) < ball.radius and ball.y > SHOOTER.y - 3 * ball.radius
end

local function ball_at_plunger()
  for _, ball in ipairs(balls_in_play()) do
    if is_in_shooter_lane(ball) then return ball end
  end
end

local function move_plunger(pulled, speed)
  game.place_ball{ball = "plunger", x = PLUNGER.x, y = PLUNGER.y + pulled, vy = speed}
end

local function launch(strength)
  local ball = ball_at_plunger()
  if not ball then return end
  local speed = LAUNCH_SPEED.least + strength * (LAUNCH_SPEED.most - LAUNCH_SPEED.least)
  game.place_ball{ball = ball.id, x = SHOOTER.x, y = ball.y, vy = -speed * between(0.995, 1.005)}
  game.play_effect{name = "launch"}
  state.waited_s = 0
  if not state.fresh then return end
  state.fresh, state.skill_shot = false, true
  state.player = game.bat(0).name
  game.show_message{}
  game.show_card{}
  set_save(SAVE_S)
end

local function pull_plunger()
  move_plunger(0, PULL / PULL_S)
  game.set_timer{name = "pulled", seconds = PULL_S}
end

local function release_plunger()
  local strength = (game.ball("plunger").y - PLUNGER.y) / PULL
  move_plunger(0, 0)
  game.set_timer{name = "pulled", seconds = 0}
  if game.match().phase == "playing" then launch(math.min(1, strength)) end
end

local function feed_ball()
  for _, ball in ipairs(game.balls("ball")) do
    if ball.parked then return game.place_ball{ball = ball.id, x = SHOOTER.x, y = SHOOTER.y} end
  end
end

-- ---- Balls, and the end of the game --------------------------------------------------------------

local function show_high_scores(title)
  local rows = {{"Player", "Score"}}
  for place, entry in ipairs(state.keep.best) do
    rows[place + 1] = {("%d. %s"):format(place, entry.name), with_commas(entry.score)}
  end
  if #rows > 1 then game.show_card{title = title or "High scores", rows = rows} end
end

local function record_score()
  local best, points, place = state.keep.best, score(), 1
  while best[place] and best[place].score >= points do place = place + 1 end
  game.show_message{}
  if points == 0 or place > HIGH_SCORES then return show_high_scores() end
  local name = state.player or game.bat(0).name or "" -- Whoever played may have left since.
  table.insert(best, place, {name = name:find("%S") and name or "Guest", score = points})
  best[HIGH_SCORES + 1] = nil
  show_high_scores(place == 1 and "A new high score!" or ("High scores: number %d!"):format(place))
end

local function next_ball()
  state.fresh, state.waited_s = true, 0
  set_times(1)
  switch_all("lane lamp ", LANES, false)
  switch("lane lamp " .. math.random(LANES), true)
  feed_ball()
  game.show_message{text = ("Ball %d"):format(SCENE.match.lives - game.match().lives + 1)}
end

local function drain(ball)
  game.park_ball{ball = ball.id}
  if is_on("save lamp") then
    state.owed = state.owed + 1
    if not state.multiball then set_save(0) end
    return effect("bell", ball, "Saved")
  end
  local left = #balls_in_play() + state.owed
  effect("drain", ball)
  if left <= 1 and state.multiball then set_multiball(false) end
  if left > 0 then return end
  game.set_lives{lives = game.match().lives - 1}
  game.set_timer{name = "next ball", seconds = NEXT_BALL_S}
end

-- ---- What a ball can hit -------------------------------------------------------------------------

-- No two kicks are alike, so a ball cannot bounce to and fro on one line for ever.
local function kick(what, ball, hit)
  local nx, ny = hit.normal[1], hit.normal[2]
  local out = math.max(0, KICK_SPEED[what] - (ball.vx * nx + ball.vy * ny))
  local aside = between(-25, 25)
  game.push_ball{ball = ball.id, impulse = {out * nx - aside * ny, out * ny + aside * nx}}
  award(what)
end

-- The slingshots could pass a ball between them for ever, so they tire after a run of kicks.
local function fire_sling(hit)
  local is_rested = game.time() - state.slung_at > SLING_REST_S
  state.slung_at, state.sling_run = game.time(), is_rested and 1 or state.sling_run + 1
  if state.sling_run > SLING_RUN then return end
  kick("sling", game.ball(hit.ball), hit)
  effect("sling", {x = hit.point[1], y = hit.point[2]})
end

local function drop_target(target, number)
  switch(target.name, true)
  switch("target lamp " .. number, true)
  effect("target", target, award("target"))
  if not all_on("target ", TARGETS) then return end
  effect("bonus", SAUCER, award("targets"))
  if state.multiball then return set_multiball(true) end -- The targets come up again.
  switch("multiball lamp", true)
  say("Shoot the saucer for multiball")
end

local function roll_over(ball, number)
  local lamp = "lane lamp " .. number
  if state.skill_shot and is_on(lamp) then
    effect("bonus", ball, "Skill shot " .. award("skill"))
  else
    effect("bell", ball, award("lane"))
  end
  state.skill_shot = false
  switch(lamp, true)
  if not all_on("lane lamp ", LANES) then return end
  award("lanes")
  switch_all("lane lamp ", LANES, false)
  set_times(math.min(TIMES_MAX, state.times + 1))
  game.play_effect{name = "bonus"}
  say(("Everything scores %d×"):format(state.times))
end

local function shift_lanes(step)
  local lit = {}
  for number = 1, LANES do lit[(number - 1 + step) % LANES + 1] = is_on("lane lamp " .. number) end
  for number = 1, LANES do switch("lane lamp " .. number, lit[number]) end
end

local function make_shot(what, ball)
  if state.multiball then return effect("jackpot", ball, "Jackpot " .. award("jackpot")) end
  effect(what == "saucer" and "cup" or "bonus", ball, award(what))
  for number = 1, TARGETS do
    if not is_on("target " .. number) then return drop_target(HOME["target " .. number], number) end
  end
end

local function start_multiball()
  state.owed = #game.balls("ball") - #balls_in_play()
  set_multiball(true)
  set_save(SAVE_S)
  effect("jackpot", SAUCER, "Multiball!")
  say("Jackpots at the orbit and the saucer")
end

local function enter_saucer(ball)
  if state.in_saucer or ball.vy > 0 then return end -- A ball on its way out is falling.
  state.in_saucer = ball.id
  game.place_ball{ball = ball.id, x = SAUCER.x, y = SAUCER.y}
  game.hold_ball{ball = ball.id}
  game.set_timer{name = "saucer", seconds = SAUCER_S}
  if not is_on("multiball lamp") then return make_shot("saucer", ball) end
  award("saucer")
  start_multiball()
end

-- The ball is sent to the left flipper, and waits if another is in the way.
local function leave_saucer()
  local id = state.in_saucer
  if not game.is_free(id, SAUCER.x, SAUCER.y) then
    return game.set_timer{name = "saucer", seconds = WATCH_S}
  end
  state.in_saucer = nil
  game.place_ball{ball = id, x = SAUCER.x, y = SAUCER.y, vx = between(-275, -260), vy = 250}
  effect("kick", SAUCER)
end

-- ---- Keeping play alive --------------------------------------------------------------------------

local function is_cradled(ball)
  local held = game.bat(0).buttons
  for _, flipper in ipairs(SCENE.flippers) do
    if held[flipper.button] and distance(ball, flipper) < 1.5 * flipper.length then return true end
  end
  return false
end

-- As a machine does, shakes a ball that has come to rest where it should not.
local function search_for_balls()
  local before, now = state.still, {}
  for _, ball in ipairs(balls_in_play()) do
    local spot = before[ball.id]
    local may_rest = ball.held or is_in_shooter_lane(ball) or is_cradled(ball)
    if may_rest or not spot or distance(ball, spot) > STILL_REACH then
      spot = {x = ball.x, y = ball.y, seconds = 0}
    end
    spot.seconds = spot.seconds + WATCH_S
    if spot.seconds > STILL_S then
      game.push_ball{ball = ball.id, impulse = {between(-200, 200), -250}}
      effect("thud", ball)
    end
    now[ball.id] = spot
  end
  state.still = now
end

-- The machine plunges each ball that it owes, and one that the player leaves waiting.
local function watch()
  game.set_timer{name = "watch", seconds = WATCH_S}
  if game.match().phase ~= "playing" then return end
  if ball_at_plunger() then
    state.waited_s = state.waited_s + WATCH_S
    if not state.fresh or state.waited_s >= AUTO_LAUNCH_S then launch(math.random()) end
  elseif state.owed > 0 then
    state.owed = state.owed - 1
    feed_ball()
  end
  if state.raise_targets then raise_targets() end
  search_for_balls()
end

-- ---- Handlers ------------------------------------------------------------------------------------

local TIMERS = {
  watch = watch,
  saucer = leave_saucer,
  ["next ball"] = next_ball,
  save = function() set_save(0) end,
  pulled = function() move_plunger(PULL, 0) end,
}

local on = {over = record_score}

function on.timer(event) TIMERS[event.name]() end

function on.press(event)
  if event.button == "launch" then return pull_plunger() end
  shift_lanes(event.button == "left" and -1 or 1)
end

function on.release(event)
  if event.button == "launch" then release_plunger() end
end

function on.hit(event)
  local wall = event.with == "wall" and SCENE.walls[event.other + 1]
  if wall and wall.name == "sling" and event.impulse > SLING_IMPULSE then fire_sling(event) end
  if event.with ~= "ball" then return end
  local ball, other = game.ball(event.ball), game.ball(event.other)
  if ball.name ~= "ball" then -- The normal points to the first of the two.
    ball, other, event.normal = other, ball, {-event.normal[1], -event.normal[2]}
  end
  if ball.parked or ball.held or other.parked then return end
  local target = other.name:match("^target (%d)")
  if target then drop_target(other, target) end
  if other.name == "bumper" then
    state.skill_shot = false
    kick("bumper", ball, event)
    effect("bumper", other)
  end
end

function on.enter(event)
  local ball, lane = game.ball(event.ball), event.name:match("^lane (%d)")
  if ball.parked then return end
  if lane then roll_over(ball, lane) end
  if event.name == "drain" then drain(ball) end
  if event.name == "saucer" then enter_saucer(ball) end
  if event.name == "orbit" and ball.vy < 0 then make_shot("orbit", ball) end
  if event.name == "inlane" or event.name == "outlane" then effect("click", ball, award(event.name)) end
end

function on_start()
  state.keep.best = state.keep.best or {}
  state.owed, state.still, state.slung_at, state.sling_run = 0, {}, 0, 0
  game.park_ball{ball = "ball"}
  next_ball()
  show_high_scores()
  game.set_timer{name = "watch", seconds = WATCH_S}
end

function on_event(event)
  local is_over = game.match().phase == "over"
  if on[event.type] and is_over == (event.type == "over") then on[event.type](event) end
end

-- A bot weighs a point against the risk of losing the ball, and here points come by the hundred.
function advice() return {score = score() / 500} end
