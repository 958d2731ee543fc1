-- The rules of eight-ball, from set positions. The cloth is from (0.13, 0.13) to (2.67, 1.4).
local SIDE, MIDDLE = 1.4, 0.765 -- The x of the side pockets, and the y of the long string.
local GROUPS = {[0] = "solids", "stripes"}

local function says(text) assert(shown().message:find(text, 1, true), shown().message) end
local function turn() return game.match().turn_bat end

local function shoot(vx, vy, top)
  control{bat = turn(), shot = {ball = 0, velocity = {vx, vy}, tip = {0, top or 0}}}
  return select(2, wait_for("rest"))
end

-- Leaves only these balls on the table, after the break, with the first seat to play.
local function position(balls, changes)
  wait_for("play")
  game.set_turn{bat = 0}
  local state = get_state()
  state.breaking, state.hand = false, nil
  for ball = 0, 15 do
    local at = balls[ball]
    if at then game.place_ball{ball = ball, x = at[1], y = at[2]} else game.park_ball{ball = ball} end
    state.down[ball] = not at or nil
  end
  for key, value in pairs(changes or {groups = GROUPS}) do state[key] = value end
  set_state(state)
end

-- The cue ball, `ball` and the top side pocket in a line. A ball of each kind lies out of the way.
local function lined_up(ball, without)
  local balls = {[0] = {SIDE, 0.6}, [7] = {2.4, 1.2}, [8] = {2.2, 1.2}, [15] = {2, 1.2}}
  balls[ball] = {SIDE, 0.3}
  if without then balls[without] = nil end
  return balls
end
local function pot() shoot(0, -1.5, -0.4) end
local function pot_and_follow() shoot(0, -2, 0.5) end

local function is_foul(reason)
  says("Foul: " .. reason)
  expect({turn(), shown().hand.bat, shown().hand.area[3] > 2.6}, {1, 1, true})
end

local function is_won_by(team, how)
  expect({game.match().phase, game.match().winner}, {"over", team})
  says(how)
end

local function is_behind_the_line() expect(shown().hand.area[3] < 0.765, true) end

test("the rack has the eight in the middle, and a ball of each group in the back corners", function()
  for _ = 1, 5 do
    wait_for("play")
    local corners = {}
    for _, ball in ipairs(game.balls()) do
      if ball.id > 0 and math.abs(ball.y - MIDDLE) > 0.1 then corners[#corners + 1] = ball.id < 8 end
    end
    expect(corners, {true, false})
    local eight = game.ball(8)
    assert(math.abs(eight.x - 2.1342) < 0.001 and math.abs(eight.y - MIDDLE) < 0.001)
    game.restart{}
  end
end)

test("the break is from behind the line, and only the cue ball can be struck", function()
  wait_for("play")
  says("Player 1 to break")
  control{bat = 0, place = {2, 0.3}}
  assert(game.ball(0).x < 0.765)
  expect(pcall(control, {bat = 0, shot = {ball = 8, velocity = {1, 0}}}), false)
  expect(pcall(control, {bat = 1, shot = {ball = 0, velocity = {1, 0}}}), false)
end)

test("a hard break is legal, and leaves the table open", function()
  wait_for("play")
  shoot(9, 0)
  says("The table is open")
  expect({get_state().breaking, game.match().score}, {false, {amber = 0, rose = 0}})
end)

test("a weak break is racked again for the opponent, but only once", function()
  wait_for("play")
  shoot(0.8, 0)
  says("Illegal break: four balls must reach a cushion. Player 2 to break")
  is_behind_the_line()
  shoot(0.8, 0)
  says("Illegal break. Player 1 to play")
end)

test("a ball that drops on the break keeps the turn, and decides no group", function()
  position(lined_up(1), {breaking = true})
  pot()
  says("Player 1 to play\nThe table is open")
end)

test("the eight on the break is spotted, behind a ball that lies on the spot", function()
  local balls = lined_up(8)
  balls[3] = {2.035, MIDDLE}
  position(balls, {breaking = true})
  pot()
  says("The eight is spotted. Player 1 to play")
  local eight = game.ball(8)
  assert(not eight.held and math.abs(eight.y - MIDDLE) < 1e-9 and math.abs(eight.x - 2.094) < 0.002)
end)

test("a scratch on the break gives ball in hand behind the line, even with the eight", function()
  position(lined_up(8), {breaking = true})
  pot_and_follow()
  says("Foul: the cue ball was pocketed. Player 2 has ball in hand, behind the line")
  is_behind_the_line()
  expect({game.match().phase, game.ball(8).x}, {"playing", 2.035})
end)

local IN_KITCHEN = {[0] = {0.7, MIDDLE}, {0.3, MIDDLE}, [8] = {2.2, 1.2}, [15] = {2, 1.2}}

test("from behind the line, a ball that is behind it may not be hit directly", function()
  position(IN_KITCHEN, {hand = "kitchen"})
  shoot(-1, 0)
  is_foul("the cue ball must cross the line first")
end)

test("but it may be hit off the far cushion", function()
  position(IN_KITCHEN, {hand = "kitchen"})
  shoot(3, 0)
  expect({turn(), shown().hand}, {1})
end)

test("the first ball to drop after the break decides the groups", function()
  position(lined_up(9), {})
  pot()
  says("Player 1 to play\nPlayer 1 (stripes): 15 · Player 2 (solids): 7")
  expect({game.match().score, game.ball(9).held}, {{amber = 6, rose = 6}, true})
end)

test("a foul decides no group, and its ball stays down", function()
  position(lined_up(9), {})
  pot_and_follow()
  is_foul("the cue ball was pocketed")
  says("The table is open")
  expect(game.ball(9).held, true)
end)

test("a legal miss passes the turn", function()
  position{[0] = {1, 0.6}, {1, 0.3}, [8] = {2.2, 1.2}, [15] = {2, 1.2}}
  shoot(0, -1)
  says("Player 2 to play")
  expect(shown().hand, nil)
end)

test("pocketing only the opponent's ball passes the turn, and counts for them", function()
  local balls = lined_up(9)
  balls[0], balls[1] = {SIDE, 0.7}, {SIDE, 0.36}
  position(balls)
  shoot(0, -1.2, -0.4)
  expect({turn(), game.match().score.rose, shown().hand}, {1, 6})
end)

test("hitting nothing is a foul", function()
  position(lined_up(1))
  shoot(-0.3, 0)
  is_foul("no ball was hit")
end)

test("hitting the opponent's ball first is a foul", function()
  position(lined_up(9))
  pot()
  is_foul("a stripe was hit first")
end)

test("hitting the eight first is a foul, on an open table too", function()
  position({[0] = {1, 0.6}, {2, 0.3}, [8] = {1, 0.3}, [15] = {2, 1.2}}, {})
  shoot(0, -1)
  is_foul("the eight was hit first")
end)

test("a cushion before the contact does not count", function()
  position{[0] = {1, 0.2}, {1, 0.5}, [8] = {2.2, 1.2}, [15] = {2, 1.2}}
  shoot(0, -0.65)
  is_foul("no ball reached a cushion")
end)

test("the eight wins once the group is down", function()
  position(lined_up(8, 7))
  pot()
  is_won_by("amber", "the eight is down")
  expect(game.match().score.amber, 8)
end)

test("on an open table, a group that is all down may be claimed", function()
  position(lined_up(8, 15), {})
  pot()
  is_won_by("amber", "the eight is down")
end)

test("but not by shooting at a ball of the other group", function()
  local balls = lined_up(8, 15)
  balls[0], balls[1] = {SIDE, 0.7}, {SIDE, 0.36}
  position(balls, {})
  shoot(0, -1.2, -0.4)
  is_won_by("rose", "too early")
end)

test("the eight too early loses", function()
  position(lined_up(8))
  pot()
  is_won_by("rose", "too early")
end)

test("the eight in the same shot as the last of the group loses", function()
  local balls = lined_up(8)
  balls[0], balls[7] = {SIDE, 0.7}, {SIDE, 0.4}
  position(balls)
  shoot(0, -3, 0.2)
  expect(game.ball(7).y > 1.45, true)
  is_won_by("rose", "too early")
end)

test("a scratch on the last ball loses", function()
  position(lined_up(8, 7))
  pot_and_follow()
  is_won_by("rose", "the cue ball was pocketed")
end)

test("a scratch that leaves the eight on the table is an ordinary foul", function()
  position{[0] = {SIDE, 0.6}, [8] = {2.2, 1.2}, [15] = {2, 1.2}}
  shoot(0, -1)
  is_foul("the cue ball was pocketed")
end)

test("running out of time is a foul, and three in a row lose", function()
  position(lined_up(1))
  wait_for("timer")
  is_foul("the shot clock ran out")
  for _ = 1, 4 do wait_for("timer") end
  is_won_by("rose", "Player 1 ran out of time three times")
end)

test("somebody who takes over gets a full clock, and a long name is cut", function()
  position(lined_up(1))
  step(600)
  seat(0, ("𝔸"):rep(20))
  step()
  assert(shown().timers.Shot > 44)
  says(("𝔸"):rep(7) .. "… to play")
end)

test("the longest message fits", function()
  seat(0, ("𝔸"):rep(20))
  seat(1, ("𝔹"):rep(20))
  position(IN_KITCHEN, {hand = "kitchen", groups = GROUPS, down = {}})
  shoot(-1, 0)
  is_foul("the cue ball must cross the line first")
  says("9 10 11 12 13 14 15")
end)

test("play goes on as it stood after a countdown", function()
  position(lined_up(1))
  pot_and_follow()
  game.count_down{seconds = 1}
  wait_for("play")
  is_foul("the cue ball was pocketed")
  expect(game.ball(1).held, true)
end)

test("a countdown in mid-shot stalls nothing", function()
  position(lined_up(1))
  control{bat = 0, shot = {ball = 0, velocity = {-1, 0}}}
  step(10)
  game.count_down{seconds = 1}
  wait_for("play")
  shoot(0.1, 0)
  expect(get_state().shot, nil)
end)

test("the break alternates from match to match", function()
  for _, breaker in ipairs{0, 1, 0} do
    wait_for("play")
    game.restart{} -- As when a second player joins. Nobody has had a break yet.
    wait_for("play")
    expect(turn(), breaker)
    control{bat = breaker, shot = {ball = 0, velocity = {9, 0}}}
    step()
    game.restart{}
  end
end)

test("no ball leaves the table but by a pocket, however hard it strikes the jaws", function()
  wait_for("play")
  local state = get_state()
  for ball = 1, 15 do game.park_ball{ball = ball} end
  for n = 0, 79 do
    set_state(state)
    game.set_turn{}
    local x, y = n % 2 == 0 and SIDE or 0.13, 0.13
    game.place_ball{ball = 0, x = x + 0.3, y = 0.4, vx = -7 + (n - 40) / 15, vy = -6.3}
    step(12)
    local ball = game.ball(0)
    assert(ball.parked or ball.x > 0.1 and ball.y > y - 0.03, n)
  end
end)

test("forty shots that pocket nothing are a stalemate, and the score decides", function()
  position(lined_up(1), {groups = GROUPS, dry = 38})
  pot()
  expect(get_state().dry, 0)
  local state = get_state()
  state.dry, state.down[2] = 38, nil
  set_state(state)
  shoot(0.05, 0)
  says("Stalemate in 1. Foul: no ball was hit")
  state = get_state()
  state.down[2], state.down[9] = true, nil
  set_state(state)
  shoot(0.05, 0)
  is_won_by("amber", "Stalemate: no ball went down in 40 shots")
end)
