-- The rules of volley, from set positions. Even bats are coral, and play on the left.

local STANDING = 464

local function says(text)
  step()
  expect(shown().message, text)
end

local function served()
  repeat until wait_for("timer").name == "serve"
end

local function drop_at(x)
  game.place_ball{ball = 0, x = x, y = 440}
  wait_for("goal", 1)
end

test("a head jumps higher than the net, and cannot steer its height or cross over", function()
  local top = STANDING
  control{bat = 0, move = {1, -1}}
  for _ = 1, 120 do
    step()
    top = math.min(top, game.bat(0).y)
  end
  assert(math.abs(STANDING - top - 152) < 1, top)
  assert(game.bat(0).x < 358.2)
end)

test("a ball on the sand is a point to the other side, who then serve", function()
  served()
  drop_at(40)
  says("Point to Teal")
  expect(game.match().score, {coral = 0, teal = 1})
  wait_for("timer")
  says("Teal to serve")
  expect({game.ball(0).x, game.ball(0).held}, {618, true})
end)

test("the fourth touch is a fault", function()
  served()
  game.place_bat{bat = 0, x = game.ball(0).x, y = STANDING}
  for _ = 1, 3 do wait_for("hit") end
  says("Third touch")
  wait_for("hit")
  says("Four touches. Point to Teal")
end)

test("a touch by the other side starts the count again", function()
  served()
  for _, bat in ipairs{0, 2, 0, 1, 0, 0, 2} do
    game.place_ball{ball = 0, x = game.bat(bat).x, y = 400, vy = 400}
    wait_for("hit")
    step(12)
  end
  expect({get_state().touches, game.match().score}, {3, {coral = 0, teal = 0}})
end)

test("a long rally gets faster, until the next serve", function()
  local function fall()
    game.place_ball{ball = 0, x = 50, y = 100}
    step(15)
    return game.ball(0).vy
  end
  served()
  local usual = fall()
  for touch = 0, 6 do
    game.place_ball{ball = 0, x = game.bat(touch % 2).x, y = 400, vy = 400}
    wait_for("hit")
  end
  says("Faster!")
  assert(math.abs(fall() / usual - 1.15 ^ 2) < 1e-9)
  drop_at(40)
  served()
  expect(fall(), usual)
end)

test("a ball that balances on the net is dead", function()
  served()
  game.place_ball{ball = 0, x = 400, y = 298}
  expect(wait_for("timer").name, "dead")
  says("Held ball. Point to Coral")
end)

test("it takes two clear points, up to eleven", function()
  served()
  game.set_score{team = "coral", score = 6}
  game.set_score{team = "teal", score = 6}
  drop_at(760)
  wait_for("timer")
  says("Match point. Coral to serve")
  served()
  drop_at(760)
  expect(game.match().winner, "coral")

  game.restart{}
  served()
  game.set_score{team = "coral", score = 10}
  game.set_score{team = "teal", score = 10}
  drop_at(40)
  expect(game.match().winner, "teal")
end)

test("a rally that is broken off is served again", function()
  served()
  step(20)
  for bat = 1, 3 do seat(bat, nil) end
  step(600)
  seat(1, "Bo")
  wait_for("play")
  says("Coral to serve")
  expect({game.ball(0).y, game.match().score}, {210, {coral = 0, teal = 0}})
end)

test("if nobody ever moves, it still ends", function()
  wait_for("over", 200)
end)
