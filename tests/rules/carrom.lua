-- Carrom's rules, from set positions.

local pockets = game.scene().pockets
local IDS = {}
for _, name in ipairs{"striker", "queen", "white", "black"} do
  IDS[name] = {}
  for index, ball in ipairs(game.balls(name)) do IDS[name][index] = ball.id end
end

local function on_board(name)
  local ids = {}
  for _, id in ipairs(IDS[name]) do
    if not game.ball(id).parked then table.insert(ids, id) end
  end
  return ids
end

local function coins() return {#on_board("white"), #on_board("black")} end
local function news() return shown().message:match("[^\n]*") end
local function turn() return game.match().turn end

local function begin(players)
  for bat = 0, 3 do seat(bat, (players or {"Ada", "Bo"})[bat + 1]) end
  game.count_down{seconds = 0.01}
  wait_for("play")
  step(5)
end

-- White is to play after the break, with so many coins left on each side.
local function position(white, black, queen)
  begin()
  for name, left in pairs{white = white, black = black} do
    for index = left + 1, 9 do game.park_ball{ball = IDS[name][index]} end
  end
  if queen then game.park_ball{ball = "queen"} end
  local saved = get_state()
  saved.is_broken, saved.queen = true, queen or saved.queen
  saved.opened = {white = white < 9, black = black < 9}
  set_state(saved)
end

local function strike(vx, vy)
  control{bat = game.match().turn_bat, shot = {ball = 0, velocity = {vx, vy}}}
end

local function finish()
  wait_for("rest")
  step()
end

-- Plays a stroke in which these pieces fall, one into each pocket.
local function stroke(...)
  strike(1, 0)
  step()
  for index, name in ipairs{...} do
    local pocket = pockets[index]
    local inward = pocket.x < 450 and 1 or -1
    local left = on_board(name)
    game.place_ball{ball = left[#left], x = pocket.x + 30 * inward, y = pocket.y, vx = -300 * inward}
    step(5)
  end
  finish()
end

test("the striker is placed on the baseline, and only it may be struck", function()
  begin()
  control{bat = 0, place = {0, 0}}
  step()
  expect({game.ball(0).x, game.ball(0).y}, {231, 702.6})
  expect(pcall(control, {bat = 0, shot = {ball = 2, velocity = {100, 0}}}), false)
  expect(pcall(control, {bat = 1, shot = {ball = 0, velocity = {100, 0}}}), false)
end)

test("a break has three tries, and then the other side plays from opposite", function()
  begin()
  stroke()
  stroke()
  expect({turn(), news()}, {"white", "No coin touched: break again"})
  stroke()
  expect({turn(), game.ball(0).y < 200}, {"black", true})
end)

test("a break that touches a coin counts", function()
  begin()
  strike(0, -600)
  finish()
  expect({turn(), get_state().is_broken}, {"black", true})
end)

test("a coin that is struck into a pocket keeps the turn", function()
  position(9, 9)
  control{bat = 0, place = {231, 702.6}}
  local dx, dy = pockets[3].x - 231, pockets[3].y - 702.6
  game.place_ball{ball = IDS.white[1], x = 231 + dx / 2, y = 702.6 + dy / 2}
  strike(2.3 * dx, 2.3 * dy)
  finish()
  expect({turn(), coins()}, {"white", {8, 9}})
end)

test("the other side's coin stays down, and loses the turn", function()
  position(9, 9)
  stroke("black")
  expect({turn(), coins()}, {"black", {9, 8}})
end)

test("a pocketed striker costs a coin and the turn", function()
  position(7, 9)
  stroke("striker")
  expect({turn(), coins()}, {"black", {8, 9}})
  expect(news(), "Striker down: one coin is due")
  expect(game.match().hand, 0)
end)

test("a coin that falls with the striker comes back with the due, and the turn goes on", function()
  position(7, 9)
  stroke("white", "striker")
  expect({turn(), coins()}, {"white", {8, 9}})
end)

test("a due that cannot be paid is paid with the next coin", function()
  position(9, 9)
  stroke("striker")
  expect(shown().message, "Striker down: one coin is due\nWhite: 9 left, owes 1 · Black: 9 left")
  stroke()
  stroke("white")
  expect({turn(), coins(), get_state().dues.white}, {"white", {9, 9}, 0})
end)

test("the queen goes back if no coin came before her", function()
  position(9, 9)
  stroke("queen")
  expect({turn(), game.ball("queen").parked, game.ball("queen").x}, {"black", false, 450})
end)

test("the queen goes back while a due is owed", function()
  position(8, 9)
  stroke("striker")
  stroke()
  stroke("striker")
  stroke()
  stroke("queen")
  expect({turn(), news()}, {"black", "A due is owed: the queen goes back"})
end)

test("the queen is covered by the next stroke", function()
  position(8, 9)
  stroke("queen")
  expect({turn(), get_state().queen}, {"white", "uncovered"})
  stroke("white")
  expect({turn(), get_state().queen, game.ball("queen").parked}, {"white", "white", true})
end)

test("the queen is covered in the same stroke", function()
  position(8, 9)
  stroke("queen", "white")
  expect(get_state().queen, "white")
end)

test("a first coin that falls with the queen is not her cover", function()
  position(9, 9)
  stroke("queen", "white")
  expect({turn(), get_state().queen}, {"white", "uncovered"})
end)

test("without a cover the queen goes back, beside whatever lies in the middle", function()
  position(8, 9)
  stroke("queen")
  for _, id in ipairs(on_board("black")) do game.place_ball{ball = id, x = 100 + 33 * id, y = 300} end
  game.place_ball{ball = IDS.black[1], x = 450, y = 450}
  stroke()
  local queen = game.ball("queen")
  expect({turn(), queen.parked, game.is_free("queen", queen.x, queen.y)}, {"black", false, true})
end)

test("the queen and the striker: she goes back with a due, and the turn goes on", function()
  position(7, 9)
  stroke("queen", "striker")
  expect({turn(), coins(), game.ball("queen").parked}, {"white", {8, 9}, false})
end)

test("a cover that falls with the striker must be made again", function()
  position(6, 9)
  stroke("queen")
  stroke("white", "striker")
  expect({turn(), coins(), get_state().queen}, {"white", {7, 9}, "uncovered"})
  expect(news(), "Striker down: one coin is due")
end)

for _, case in ipairs{
  {"clearing the board scores the coins left and the queen", "white", {"white"}, {white = 7, black = 0}},
  {"the queen counts only for the side that covered her", "black", {"white"}, {white = 4, black = 0}},
  {"the last coin may be the cover", nil, {"queen", "white"}, {white = 7, black = 0}},
  {"the last coin before the queen loses three points", nil, {"white"}, {white = 0, black = 3}},
  {"the last coin with the striker wins nothing", "white", {"white", "striker"}, {white = 0, black = 0}},
} do
  test(case[1], function()
    position(1, 4, case[2])
    stroke(table.unpack(case[3]))
    expect(game.match().score, case[4])
  end)
end

test("pocketing the other side's last coin gives them the board", function()
  position(5, 1)
  stroke("black")
  expect(game.match().score, {white = 0, black = 5 + 3})
end)

local function win_board(team, queen, left)
  local saved = get_state()
  saved.is_broken, saved.queen = true, queen
  set_state(saved)
  for _, name in ipairs{"white", "black"} do
    for index = (name == team and 1 or left) + 1, 9 do game.park_ball{ball = IDS[name][index]} end
  end
  stroke(team)
  step(4 * 60 + 5)
end

test("each side breaks once, most points win, and the other side opens the rematch", function()
  begin()
  win_board("white", "white", 2)
  expect({turn(), coins(), news()}, {"black", {9, 9}, "Board 2: Black to break"})
  win_board("black", "white", 4)
  expect({game.match().winner, shown().card.rows[2]}, {"white", {"White", "5", "0"}})
  game.restart()
  wait_for("play")
  expect({turn(), coins(), game.match().score}, {"black", {9, 9}, {white = 0, black = 0}})
end)

test("a third board is played if two leave the score level", function()
  begin()
  win_board("white", "white", 2)
  win_board("black", "black", 2)
  expect({game.match().phase, news()}, {"playing", "Board 3: White to break"})
end)

test("in doubles partners sit opposite, and the turn goes round to the right", function()
  begin{"Ada", "Bo", "Cy", "Di"}
  local saved, seen = get_state(), {}
  saved.is_broken = true
  set_state(saved)
  for index = 1, 5 do
    seen[index] = {game.match().turn_bat, math.floor(game.ball(0).x), math.floor(game.ball(0).y)}
    stroke()
  end
  expect(seen, {{0, 450, 702}, {1, 702, 450}, {2, 450, 197}, {3, 197, 450}, {0, 450, 702}})
end)

test("a partner takes over the turn of a player who leaves", function()
  begin{"Ada", "Bo", "Cy", "Di"}
  seat(0, nil)
  step(5)
  expect({game.match().turn_bat, game.match().hand}, {2, 0})
end)

test("running out of time loses the turn, the queen, and the third time the board", function()
  position(8, 9)
  stroke("queen")
  step(30 * 60 + 2)
  expect({turn(), game.ball("queen").parked}, {"black", false})
  for _ = 1, 2 do
    stroke()
    game.set_timer{name = "shot", seconds = 0.01}
    step(2)
  end
  expect(game.match().score, {white = 0, black = 8 + 3})
end)

test("a board on which nothing falls goes to the side that is ahead", function()
  position(6, 4)
  for _ = 1, 40 do stroke() end
  expect(game.match().score, {white = 0, black = 2})
end)
