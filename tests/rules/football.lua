-- The rules of football, from set positions. Even bats are red, and play from left to right.

local SPOT_X, SPOT_Y, CIRCLE = 480, 240, 72

local function near(value, wanted, within)
  assert(math.abs(value - wanted) <= within, value .. " is not near " .. wanted)
end

local function says(text)
  step()
  expect(shown().message, text)
end

local function run(bat, x, y, ticks)
  control{bat = bat, move = {x, y}}
  step(ticks)
  control{bat = bat, move = {0, 0}}
end

local function kick_from(bat, x, y)
  game.place_bat{bat = bat, x = x, y = y}
  control{bat = bat, buttons = {"kick"}}
  wait_for("kick", 1)
  control{bat = bat, buttons = {}}
end

local function kick_off()
  wait_for("play")
  kick_from(0, SPOT_X - 27, SPOT_Y)
  step()
end

-- Kicks the ball into the goal on the right, or the one on the left.
local function shoot(bat, way)
  game.place_ball{ball = 0, x = SPOT_X + way * 405, y = SPOT_Y + 40}
  kick_from(bat, SPOT_X + way * 378, SPOT_Y + 40)
  wait_for("goal", 1)
end

test("nobody enters the circle in the countdown", function()
  run(0, 1, 0, 170)
  assert(game.bat(0).x <= SPOT_X - CIRCLE - 14.8)
end)

test("only the team that kicks off may enter the circle, and neither may cross the line", function()
  wait_for("play")
  says("Red to kick off")
  game.place_bat{bat = 2, x = 400, y = 60}
  game.place_bat{bat = 0, x = 400, y = SPOT_Y - 35}
  control{bat = 2, move = {1, 0}}
  control{bat = 1, move = {-1, 0}}
  run(0, 1, 0, 75)
  assert(game.bat(0).x > SPOT_X)
  step(60)
  near(game.bat(1).x, SPOT_X + CIRCLE + 15, 1)
  near(game.bat(2).x, SPOT_X - 15, 1)
end)

test("a kick-off opens the pitch", function()
  kick_off()
  says(nil)
  game.place_bat{bat = 2, x = 450, y = 60}
  run(2, 1, 0, 90)
  assert(game.bat(2).x > SPOT_X + 50)
end)

test("a kick-off that nobody takes is anybody's after ten seconds", function()
  wait_for("play")
  step(601)
  says("The ball is free")
  run(1, -1, 0, 120)
  assert(game.ball(0).x < SPOT_X)
end)

test("a runner tops out at 150 a second, and a kick rolls about 500", function()
  wait_for("play")
  game.place_bat{bat = 2, x = 20, y = 20}
  run(2, 1, 0, 150)
  near(game.bat(2).vx, 150, 1)
  game.place_ball{ball = 0, x = 130, y = 400}
  kick_from(0, 103, 400)
  step(900)
  near(game.ball(0).x - 130, 497, 3)
end)

test("a runner may leave the lines, and bumps into the boards behind them", function()
  control{bat = 6, move = {-1, 0}}
  local bump = wait_for("bump", 3)
  expect({bump.bat, bump.with, bump.normal}, {6, "wall", {1, 0}})
end)

test("a goal counts once, and after the celebration the other team kicks off", function()
  seat(0, "Ada")
  kick_off()
  shoot(0, 1)
  says("Goal by Ada!")
  game.place_ball{ball = 0, x = 910, y = SPOT_Y, vx = -100}
  wait_for("goal", 1)
  wait_for("timer")
  expect(game.match().score, {red = 1, blue = 0})
  says("Blue to kick off")
  expect({game.ball(0).x, game.ball(0).speed, game.bat(0).x}, {SPOT_X, 0, 290})
  run(0, 1, 0, 120)
  near(game.bat(0).x, SPOT_X - CIRCLE - 15, 1)
end)

test("the clock stands from a goal until the kick-off is taken", function()
  kick_off()
  shoot(0, 1)
  local clock = game.match().clock
  step(400)
  expect(game.match().clock, clock)
  kick_from(1, SPOT_X + 27, SPOT_Y)
  step(60)
  near(game.match().clock, clock - 1, 0.02)
end)

test("assists and own goals are named", function()
  seat(0, "Ada")
  seat(2, "Bo")
  kick_off()
  shoot(2, 1)
  says("Goal by Bo! Assist: Ada")
  wait_for("timer")
  shoot(0, -1)
  says("Own goal by Ada")
  expect(game.match().score, {red = 1, blue = 1})
end)

test("the third goal wins, and a rematch starts as the first did", function()
  for _ = 1, 2 do
    kick_off()
    game.set_score{team = "red", score = 2}
    shoot(0, 1)
    step(2)
    expect({game.match().phase, game.match().winner}, {"over", "red"})
    game.restart{}
  end
  wait_for("play")
  says("Red to kick off")
end)

test("a tie goes to overtime, where the next goal wins", function()
  kick_off()
  game.place_ball{ball = 0, x = SPOT_X, y = SPOT_Y}
  step(180 * 60)
  says("Overtime: the next goal wins")
  shoot(1, -1)
  step(2)
  expect(game.match().winner, "blue")
end)

test("if nobody ever moves, it ends in a draw", function()
  wait_for("over", 320)
  expect(game.match().winner, nil)
end)

test("those who play take the first starts, and a newcomer comes on in their own half", function()
  kick_off()
  game.place_bat{bat = 0, x = 800, y = 100}
  seat(0, nil)
  step()
  expect(game.bat(0).x, 290)
  shoot(2, 1)
  wait_for("timer")
  expect({game.bat(2).x, game.bat(2).y}, {290, SPOT_Y})
end)

test("play goes on from where it was after a wait for players", function()
  kick_off()
  step(20)
  for bat = 1, 7 do seat(bat, nil) end
  step()
  expect(game.match().phase, "waiting")
  local x = game.ball(0).x
  seat(1, "Bo")
  wait_for("play")
  expect({game.ball(0).x, get_state().stage}, {x, "open"})
end)
