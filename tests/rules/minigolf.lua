-- Minigolf's rules, from set positions.

local scene = game.scene()
local GRASS = 200 -- Its deceleration.

local function zone(name, number)
  for _, each in ipairs(scene.zones) do
    if each.name == name then number = number - 1 end
    if number == 0 then return each end
  end
end

local function strokes(team) return game.match().score[team] end

local function begin(players)
  for bat = 0, 3 do seat(bat, nil) end
  for bat, name in ipairs(players) do seat(bat - 1, name) end
  game.count_down{seconds = 0.01}
  wait_for("play")
  step(5)
end

-- Returns the events up to the end of the stroke.
local function putt(vx, vy)
  local bat = game.match().turn_bat
  control{bat = bat, shot = {ball = bat, velocity = {vx, vy}}}
  local _, events = wait_for("rest")
  step()
  return events
end

-- Moves the ball of whoever is to play, as if it had stopped there.
local function lie(x, y)
  local bat, saved = game.match().turn_bat, get_state()
  saved.cards[bat].lie, saved.cards[bat].spot = "green", {x = x, y = y}
  set_state(saved)
  game.place_ball{ball = bat, x = x, y = y}
end

-- Putts so as to cross the rim of the cup at about `speed`.
local function putt_at_cup(speed, off)
  local cup = zone("cup", get_state().hole)
  lie(cup.x - 40, cup.y + (off or 0))
  return putt(math.sqrt(speed ^ 2 + 2 * GRASS * (40 - cup.radius)), 0)
end

local function hole_out() putt_at_cup(100) end
local function tap() putt(20, 0) end

-- Brings a timer's end forward.
local function expire(name)
  game.set_timer{name = name, seconds = 0.01}
  step(3)
end

local function walk() expire("walk") end

local function skip_to(number)
  local saved = get_state()
  saved.hole, saved.phase, saved.player = number - 1, "walk", nil
  for _, card in pairs(saved.cards) do
    for hole = 1, number - 1 do card.strokes[hole] = 3 end
  end
  set_state(saved)
  walk()
end

test("a gentle putt falls, and the card and the view move on", function()
  begin{"Ada"}
  local view = shown().view
  hole_out()
  expect(shown().message, "A hole in one for Ada!")
  expect(shown().card.rows[3], {"Ada", "1", "", "", "", "", "", "", "", "", "1"})
  walk()
  expect(shown().message, "Hole 2: The Dogleg\nAda: stroke 1, par 2")
  expect(shown().view[1] > view[3], true)
  expect(game.match().hand, 0)
end)

test("a fast putt runs over the cup", function()
  begin{"Ada"}
  local cup = zone("cup", 1)
  lie(cup.x - 40, cup.y)
  control{bat = 0, shot = {ball = 0, velocity = {400, 0}}}
  step(15)
  expect(game.ball(0).parked, false)
  expect(game.ball(0).x > cup.x + cup.radius, true)
end)

test("a putt that would fall in the middle lips out at the edge", function()
  begin{"Ada", "Bo"}
  putt_at_cup(190, 15)
  putt_at_cup(190)
  expect({game.ball(0).parked, game.ball(1).parked}, {false, true})
end)

test("players take turns, each with their own ball, and balls pass through each other", function()
  begin{"Ada", "Bo"}
  expect(pcall(control, {bat = 1, shot = {ball = 1, velocity = {100, 0}}}), false)
  putt(100, 0)
  local first = game.ball(0).x
  expect(pcall(control, {bat = 1, shot = {ball = 0, velocity = {100, 0}}}), false)
  putt(200, 0)
  expect({game.ball(0).x, game.ball(1).x > first + 50}, {first, true})
  expect(game.match().turn_bat, 0)
end)

test("the ball is placed along the tee, and nowhere else", function()
  begin{"Ada"}
  local x = game.ball(0).x
  control{bat = 0, place = {2000, 0}}
  step()
  expect({game.ball(0).x, game.ball(0).y}, {x, zone("tee", 1).points[1][2] + 10})
  tap()
  expect(game.match().hand, nil)
end)

test("sand stops a ball sooner than grass", function()
  begin{"Ada"}
  lie(770, 345)
  putt(150, 0)
  expect(game.ball(0).x - 770 < 150 ^ 2 / (2 * GRASS) / 4, true)
end)

test("a weak putt rolls back down the hill", function()
  begin{"Ada"}
  skip_to(3)
  local foot = zone("slope", 1).points[1][1]
  lie(foot - 10, game.ball(0).y)
  putt(300, 0)
  expect(game.ball(0).x < foot - 10, true)
end)

test("water costs a stroke, and the ball is played again from where it was", function()
  begin{"Ada"}
  skip_to(4)
  local tee = game.ball(0)
  putt(450, -200)
  expect({strokes("red"), game.match().hand}, {9 + 2, 0})
  lie(tee.x + 100, tee.y - 100)
  putt(400, 0)
  expect({strokes("red"), game.ball(0).x, game.ball(0).y}, {9 + 4, tee.x + 100, tee.y - 100})
  expect(shown().message, "In the water: one penalty stroke\nAda: stroke 5, par 3")
end)

test("the windmill keeps turning, and a ball that stops under it gets a free drop", function()
  begin{"Ada"}
  skip_to(5)
  local sweep, drop = zone("sweep", 1), zone("drop", 1)
  lie(sweep.x - sweep.radius - 2, sweep.y)
  putt(35, 0)
  expect({game.ball(0).x, game.ball(0).y, strokes("red")}, {drop.x, drop.y, 12 + 1})
  local speed = game.balls("mover")[3].speed
  step(5 * 60)
  expect(speed > 100 and game.balls("mover")[3].speed > 0.995 * speed, true)
end)

test("six strokes without holing score seven", function()
  begin{"Ada"}
  for _ = 1, 6 do tap() end
  expect(strokes("red"), 7)
  expect(shown().message, "Stroke limit: Ada scores 7")
end)

test("the sixth stroke may still hole out", function()
  begin{"Ada"}
  for _ = 1, 5 do tap() end
  hole_out()
  expect(strokes("red"), 6)
end)

test("a player who does nothing loses a stroke, and then the hole", function()
  begin{"Ada", "Bo"}
  expire("think")
  expire("shot")
  expect({strokes("red"), game.match().turn_bat}, {1, 1})
  tap()
  expect(shown().timers.shot > 9, true)
  expire("shot")
  expect({strokes("red"), game.match().turn_bat}, {7, 1})
end)

test("a latecomer plays the hole in play, with two over par for each before it", function()
  begin{"Ada"}
  skip_to(3)
  seat(2, "Cy")
  step(5)
  expect({strokes("yellow"), game.match().turn_bat}, {4 + 4, 0})
  tap()
  expect({game.match().turn_bat, game.match().hand}, {2, 2})
end)

test("a player who leaves passes the turn, and keeps the card for their return", function()
  begin{"Ada", "Bo"}
  tap()
  tap()
  seat(0, nil)
  step(5)
  expect({strokes("red"), game.match().turn_bat}, {4, 1})
  hole_out()
  seat(0, "Ada")
  walk()
  tap()
  expect({strokes("red"), game.match().turn_bat}, {4, 0})
end)

test("a stroke is finished though its player leaves", function()
  begin{"Ada", "Bo"}
  local cup = zone("cup", 1)
  lie(cup.x - 100, cup.y)
  control{bat = 0, shot = {ball = 0, velocity = {220, 0}}}
  step()
  seat(0, nil)
  wait_for("rest")
  expect({strokes("red"), game.match().turn_bat}, {1, 1})
end)

test("somebody who leaves without a stroke is struck off the card", function()
  begin{"Ada", "Bo"}
  skip_to(2)
  seat(1, nil)
  step(5)
  hole_out()
  expect({strokes("blue"), #shown().card.rows}, {0, 3})
end)

test("the fewest strokes win, and empty seats do not", function()
  begin{"Ada", "Bo"}
  skip_to(9)
  local cup = zone("cup", 9)
  hole_out()
  lie(cup.x - 50, cup.y)
  tap()
  hole_out()
  expect(wait_for("over").team, "blue")
  expect(game.match().score, {red = 26, blue = 25, yellow = 0, white = 0})
  expect(shown().message, "Course record: 25, by Bo")
end)

test("a round that the host ends goes to the fewest strokes too", function()
  begin{"Ada", "Bo"}
  tap()
  tap()
  tap()
  game.end_match()
  expect(game.match().winner, "blue")
end)

test("level cards are a draw, and a rematch starts at the first tee", function()
  begin{"Ada", "Bo"}
  skip_to(9)
  hole_out()
  hole_out()
  expect(wait_for("over").team, nil)
  game.restart()
  wait_for("play")
  step()
  expect({get_state().hole, game.match().hand, strokes("red"), get_state().keep.record.total}, {1, 0, 0, 25})
end)

test("a round alone has no winner", function()
  begin{"Ada"}
  skip_to(9)
  hole_out()
  expect({wait_for("over").team, strokes("red")}, {nil, 25})
end)

test("players take turns to begin a hole", function()
  begin{"Ada", "Bo"}
  local openers = {}
  for number = 1, 4 do
    openers[number] = game.match().turn_bat
    skip_to(number + 1)
  end
  expect(openers, {0, 1, 0, 1})
end)

test("play waits when everyone has left, and goes on from the same lie", function()
  begin{"Ada"}
  putt(200, 0)
  local x = game.ball(0).x
  seat(0, nil)
  step(30)
  seat(0, "Ada")
  wait_for("play")
  tap()
  expect({strokes("red"), game.ball(0).x > x}, {2, true})
end)

test("a long name is cut between letters on the card", function()
  begin{"Åsa Öström-Ödegård"}
  hole_out()
  expect(shown().card.rows[3][1], "Åsa Öst…")
end)
