-- The rules of pinball, from set positions.

local function hold(...) control{bat = 0, buttons = {...}} end

local function score() return game.match().score.player end

local function is_on(name) return game.ball(name).parked end

local function in_play()
  local list = {}
  for _, ball in ipairs(game.balls("ball")) do
    if not ball.parked then list[#list + 1] = ball end
  end
  return list
end

local function put(x, y, vx, vy)
  game.place_ball{ball = game.balls("ball")[1].id, x = x, y = y, vx = vx or 0, vy = vy or 0}
end

local function enters(name)
  repeat until wait_for("enter", 3).name == name
end

local function effect(name)
  repeat
    local event = wait_for("effect", 4)
    if event.name == name then return event end
  until false
end

local function drain(ball)
  game.place_ball{ball = (ball or in_play()[1]).id, x = 234, y = 805, vy = 300}
  enters("drain")
end

local function plunge(ticks)
  hold("launch")
  step(ticks)
  hold()
  effect("launch")
  return in_play()[1].speed
end

local function shoot_saucer()
  put(360, 380, 200, -500)
  enters("saucer")
end

local function start_multiball()
  wait_for("play")
  game.park_ball{ball = "multiball lamp"}
  shoot_saucer()
  effect("kick")
  while #in_play() < 3 do step() end
end

local function end_game_with(points)
  game.set_score{team = "player", score = points}
  game.set_lives{lives = 1}
  drain()
  wait_for("over", 1)
  step()
end

test("a tap of the plunger clears the shooter lane", function()
  wait_for("play")
  assert(plunge(1) < 1160)
  step(70)
  assert(in_play()[1].x < 454, in_play()[1].x)
end)

test("a full pull launches faster", function()
  wait_for("play")
  assert(plunge(80) > 1340)
end)

test("a ball from the inlane is cradled, and a later flip sends it wider", function()
  wait_for("play")
  hold("left")
  put(66, 580, 0, 200)
  step(190)
  local cradled, last = in_play()[1], 0
  assert(cradled.speed < 1 and math.abs(cradled.x - 150) < 3, cradled.x)
  for _, wait in ipairs{24, 30, 36} do
    put(cradled.x, cradled.y)
    hold()
    step(wait)
    hold("left")
    step(5)
    local ball = in_play()[1]
    local degrees = math.deg(math.atan(ball.vx, -ball.vy))
    assert(ball.speed > 1100 and degrees > last + 5, degrees)
    last = degrees
  end
end)

test("a bumper and a slingshot kick a slow ball, and score", function()
  wait_for("play")
  put(250, 238)
  effect("bumper")
  assert(in_play()[1].vy < -400)
  expect(score(), 100)
  put(135, 610, -200, 100)
  effect("sling")
  assert(in_play()[1].speed > 400)
  expect(score(), 110)
end)

test("the flippers move the lanes' lights, and all four multiply the score", function()
  wait_for("play")
  for lane = 1, 4 do game.place_ball{ball = "lane lamp " .. lane, x = 140 + 44 * lane, y = 112} end
  for lane = 2, 4 do game.park_ball{ball = "lane lamp " .. lane} end
  hold("right")
  step()
  expect({is_on("lane lamp 1"), is_on("lane lamp 2")}, {true, false})
  put(228, 85, 0, 200)
  enters("lane 2")
  expect({score(), is_on("times lamp 2"), is_on("lane lamp 1")}, {2750, true, false})
  put(250, 238)
  effect("bumper")
  expect(score(), 2950)
end)

test("a target drops, and the last of six lights the saucer", function()
  wait_for("play")
  for target = 2, 6 do game.park_ball{ball = "target " .. target} end
  put(85, 485, -500, -200)
  expect(effect("target").text, "500")
  expect({is_on("target 1"), is_on("multiball lamp"), score()}, {true, true, 5500})
end)

test("the saucer drops a target, holds the ball, and sends it to a flipper", function()
  wait_for("play")
  shoot_saucer()
  expect({in_play()[1].held, is_on("target 1"), #in_play()}, {true, true, 1})
  effect("kick")
  expect(wait_for("hit", 2).with, "flipper")
end)

test("multiball pays jackpots, and only its last ball costs a life", function()
  start_multiball()
  put(36, 250, 0, -1100)
  expect(effect("jackpot").text, "Jackpot 10,000")
  game.set_timer{name = "save", seconds = 0.02}
  step(3)
  drain()
  expect({#in_play(), is_on("jackpot lamp")}, {2, true})
  drain()
  expect({game.match().lives, is_on("jackpot lamp")}, {3, false})
  drain()
  expect(game.match().lives, 2)
end)

test("a ball that drains at once is saved, but not twice", function()
  wait_for("play")
  plunge(1)
  drain()
  effect("launch")
  expect(game.match().lives, 3)
  drain()
  expect(game.match().lives, 2)
  repeat until wait_for("timer").name == "next ball"
  step()
  expect({shown().message, in_play()[1].x}, {"Ball 2", 470})
end)

test("a ball that is balanced on a post is shaken off", function()
  wait_for("play")
  put(206, 80)
  effect("thud")
  step(30)
  assert(math.abs(in_play()[1].x - 206) > 1)
end)

test("the five best scores are kept in order, under the name of who played", function()
  seat(0, "Ada")
  wait_for("play")
  plunge(1)
  game.set_timer{name = "save", seconds = 0.02}
  step(3)
  local state = get_state()
  for place = 1, 5 do state.keep.best[place] = {name = "Bo", score = (6 - place) * 500000} end
  set_state(state)
  end_game_with(1200000)
  local rows = shown().card.rows
  expect({#rows, rows[5], rows[6]}, {6, {"4. Ada", "1,200,000"}, {"5. Bo", "1,000,000"}})
end)

test("a game waits for its player, and goes on as it was", function()
  start_multiball()
  seat(0, nil)
  step(30)
  local before = #in_play()
  step(30)
  expect({game.match().phase, #in_play()}, {"waiting", before})
  seat(0, "Ada")
  wait_for("play")
  step(5)
  expect({#in_play(), is_on("jackpot lamp"), is_on("multiball lamp")}, {before, true, false})
  assert(in_play()[1].speed > 0)
end)
