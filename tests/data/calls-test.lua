local function refused(cause, call, fields)
  local done, message = pcall(call, fields)
  assert(not done and message:find(cause, 1, true), tostring(message))
end

local function kinds(events)
  local list = {}
  for _, event in ipairs(events) do list[#list + 1] = event.type end
  return list
end

local function shot(bat, vx, vy) return {bat = bat, shot = {ball = 0, velocity = {vx, vy}}} end

test("a turn is one shot by one seat", function()
  refused("not in play", control, shot(0, 50, 0))
  wait_for("play")
  game.set_turn{bat = 2}
  expect({shown().match.turn, shown().turn_bat}, {"a", 2})
  refused("not your turn", control, shot(0, 50, 0))
  control(shot(2, 50, 0))
  local rest, events = wait_for("rest")
  expect({kinds(events), rest.bat, rest.ball}, {{"shot", "rest"}, 2, 0})
  expect({game.ball("cue").speed, game.ball("mill").speed}, {0, 50})
  refused("not your turn", control, shot(2, 50, 0))
  game.set_turn{team = "a"}
  control(shot(0, 50, 0))
end)

test("a manual match scores nothing and serves nothing", function()
  wait_for("play")
  game.place_ball{ball = 1, x = 90, y = 185, vx = 100}
  control(shot(0, 0, -200))
  expect(kinds(select(2, wait_for("rest"))), {"shot", "goal", "pocket", "rest"})
  expect({game.match().score, game.match().lives, game.ball(0).parked}, {{a = 0, b = 0}, 3, true})
end)

test("a ball in hand stays in its area, clear of everything", function()
  wait_for("play")
  game.set_turn{team = "b"}
  game.give_ball{ball = "cue", bat = 1, area = {20, 20, 360, 120}}
  expect(shown().hand, {ball = 0, bat = 1, area = {20, 20, 360, 120}})
  refused("no ball in hand", control, {bat = 0, place = {60, 60}})
  for _, taken in ipairs{{204, 100}, {348, 80}, {50, 30}} do
    refused("would lie on", control, {bat = 1, place = taken})
  end
  control{bat = 1, place = {100, 190}}
  expect(step()[1].point, {100, 120})
  control(shot(1, 10, 0))
  expect({shown().hand, game.ball(0).held}, {nil, false})
end)

test("a ball given on a line finds a free spot, and any other seat places it once", function()
  wait_for("play")
  game.place_ball{ball = 0, x = 20, y = 100}
  game.give_ball{ball = 0, bat = 3, from = {200, 60}, to = {200, 140}}
  local ball = game.ball(0)
  assert(ball.x == 200 and math.abs(ball.y - 100) >= 9.99 and game.is_free(0, ball.x, ball.y))
  control{bat = 3, place = {0, 0}}
  expect({game.ball(0).y, game.ball(0).held, game.match().hand}, {60, false})
end)

test("what is showing is in every state, until a restart", function()
  game.show_message{text = '<b>"é"', seconds = 0.05}
  game.show_card{title = "T", rows = {{"a\tb", ""}, {1, 2.5}}}
  game.set_view{box = {0, 0, 100, 50}}
  game.set_timer{name = "t", seconds = 1, visible = true}
  step(2)
  expect({shown().message, shown().view}, {'<b>"é"', {0, 0, 100, 50}})
  expect(shown().card, {title = "T", rows = {{"a b", ""}, {"1", "2.5"}}})
  step(28)
  expect({shown().message, shown().timers}, {nil, {t = 0.5}})
  expect(wait_for("timer"), {type = "timer", tick = 60, name = "t"})
  game.restart()
  expect({shown().card, shown().view}, {})
end)

test("the script hears of buttons, effects, seats and chat", function()
  wait_for("play")
  control{bat = 3, buttons = {"go"}}
  expect(game.bat(3).buttons, {go = true})
  control{bat = 3, buttons = {}}
  game.play_effect{name = "ding", text = "+5", x = 1, y = 2}
  local events = step()
  seat(1, "Ada")
  chat(1, "hi")
  local heard = get_state().heard
  expect(kinds(heard), {"play", "press", "release", "effect", "quit", "join", "chat"})
  expect({heard[2], heard[3], heard[4]}, events)
  expect({heard[2].button, heard[4].point, heard[6].team, heard[7].name}, {"go", {1, 2}, "b", "Ada"})
end)

test("keep outlives a restart, and chance goes on", function()
  local roll = get_state().roll
  chat(0, "again")
  expect({get_state().keep.matches, get_state().heard}, {2, {}})
  assert(get_state().roll ~= roll)
end)

test("a name stands for all that have it", function()
  game.switch_wall{wall = "gate", enabled = false}
  game.switch_zone{zone = "sand", enabled = false}
  expect({game.wall(0).enabled, game.wall(1).enabled, game.zone(0).enabled}, {false, false, false})
  expect(game.add_ball{ball = {name = "red", x = 20, y = 180, radius = 5}}, 4)
  step()
  game.remove_ball{ball = "red"}
  expect(#game.balls(), 2)
  refused('no ball is named "red"', game.park_ball, {ball = "red"})
  refused("secs", game.set_timer, {name = "t", seconds = 1, secs = 1})
end)

test("one seat is enough, a countdown holds the balls, and a draw ignores the score", function()
  for bat = 1, 3 do seat(bat, nil) end
  wait_for("play")
  game.count_down{seconds = 1}
  expect({game.match().phase, game.ball(1).held}, {"countdown", true})
  wait_for("play", 1.1)
  game.set_score{team = "a", score = 5}
  game.end_match{draw = true}
  expect(wait_for("over").team, nil)
end)

test("pairs and next go in order", function()
  local mixed, keys = {z = 1, b = 1, [2] = 1, a = 1, [-1] = 1}, {}
  for key in pairs(mixed) do keys[#keys + 1] = key end
  expect(keys, {-1, 2, "a", "b", "z"})
  expect({next(mixed), (next(mixed, "a")), (next(mixed, "z"))}, {-1, "b"})
end)
