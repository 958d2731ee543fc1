-- Carrom, after the laws of the International Carrom Federation. Each team has the coins of its name.

local BOARDS = 2 -- Each side breaks once. If they are level then, one more is played.
local COINS, QUEEN_POINTS = 9, 3
local BREAK_TRIES = 3
local LATE_LIMIT = 3 -- A side that lets the clock run out this often in a row loses the board.
local DRY_LIMIT = 40 -- A board is stopped after this many turns in a row with nothing pocketed.
local THINK_S, HURRY_S, PAUSE_S = 20, 10, 4

local MIDDLE = 450
local BASE_OUT, BASE_REACH = 252.6, 219 -- From the middle to a baseline, and along it to each end.
local SOUTH, EAST, NORTH, WEST = {0, 1}, {1, 0}, {0, -1}, {-1, 0}
local SINGLES = {white = {SOUTH, SOUTH}, black = {NORTH, NORTH}}
local DOUBLES = {white = {SOUTH, NORTH}, black = {EAST, WEST}}
local RIVAL = {white = "black", black = "white"}
local TITLE = {white = "White", black = "Black"}

local scene = game.scene()

-- News shows from the start of the next turn.
local function say(text) state.news = text end

-- Coins --------------------------------------------------------------------------------------------

local function pocketed(team)
  local coins = {}
  for _, coin in ipairs(game.balls(team)) do
    if coin.parked then table.insert(coins, coin) end
  end
  return coins
end

local function left_on_board(team) return COINS - #pocketed(team) end

-- Puts a piece on the free spot nearest to the middle, but at least `radius` from it.
local function put_back(piece, radius)
  while true do
    for step = 0, 23 do
      local angle = step * math.pi / 12
      local x, y = MIDDLE + radius * math.cos(angle), MIDDLE + radius * math.sin(angle)
      if game.is_free(piece.id, x, y) then return game.place_ball{ball = piece.id, x = x, y = y} end
    end
    radius = radius + piece.radius / 2
  end
end

-- A due that cannot be paid yet stays owed. The centre circle is kept for the queen.
local function pay_dues(team)
  for _, coin in ipairs(pocketed(team)) do
    if state.dues[team] == 0 then return end
    state.dues[team] = state.dues[team] - 1
    put_back(coin, 2.1 * coin.radius)
  end
end

-- Turns --------------------------------------------------------------------------------------------

local function seated(team)
  local seats = {}
  for _, bat in ipairs(game.bats(team)) do
    if bat.seated then table.insert(seats, bat.id) end
  end
  return seats
end

-- Who is to play, and from which side. It is doubles once either team has two players, and then
-- somebody with no partner plays both sides.
local function player_to_strike()
  local team, partner = state.team, state.partner[state.team]
  local seats = seated(team)
  local is_doubles = #seats > 1 or #seated(RIVAL[team]) > 1
  local bat = seats[partner] or seats[1] or game.bats(team)[1].id
  return bat, (is_doubles and DOUBLES or SINGLES)[team][partner]
end

local function stop_clock()
  game.set_timer{name = "think", seconds = 0}
  game.set_timer{name = "shot", seconds = 0}
end

local function show_standing()
  local sides = {}
  for _, team in ipairs{"white", "black"} do
    local queen = state.queen == team and " ♛" or ""
    local dues = state.dues[team] > 0 and (", owes %d"):format(state.dues[team]) or ""
    table.insert(sides, ("%s%s: %d left%s"):format(TITLE[team], queen, left_on_board(team), dues))
  end
  local news = state.news or TITLE[state.team] .. " to play"
  game.show_message{text = news .. "\n" .. table.concat(sides, " · ")}
end

local function begin_turn()
  local bat, side = player_to_strike()
  local x, y = MIDDLE + BASE_OUT * side[1], MIDDLE + BASE_OUT * side[2]
  local dx, dy = BASE_REACH * math.abs(side[2]), BASE_REACH * math.abs(side[1])
  state.phase, state.bat, state.side = "aim", bat, {side[1], side[2]}
  game.set_turn{bat = bat}
  game.place_ball{ball = "striker", x = x, y = y}
  game.give_ball{ball = "striker", from = {x - dx, y - dy}, to = {x + dx, y + dy}}
  game.place_bat{bat = bat, x = x + 80 * side[1], y = y + 80 * side[2]}
  show_standing()
  stop_clock()
  game.set_timer{name = "think", seconds = THINK_S}
end

local function pass_turn()
  state.partner[state.team] = 3 - state.partner[state.team]
  state.team, state.tries = RIVAL[state.team], 0
end

-- Boards -------------------------------------------------------------------------------------------

local function set_up_board()
  local breaker = (#state.boards + state.keep.games) % 2 == 0 and "white" or "black"
  state.team, state.partner = breaker, {white = 1, black = 1}
  state.dues, state.late = {white = 0, black = 0}, {white = 0, black = 0}
  state.opened = {} -- The teams that have pocketed a coin, and so may go for the queen.
  state.queen = "on the board" -- Or "uncovered", or the team that has covered her.
  state.is_broken, state.tries, state.dry = false, 0, 0
  for index, piece in ipairs(scene.balls) do
    game.place_ball{ball = index - 1, x = piece.x, y = piece.y}
  end
  game.park_ball{ball = "striker"}
  say(("Board %d: %s to break"):format(#state.boards + 1, TITLE[breaker]))
end

local function show_card()
  local rows = {{"Board"}, {TITLE.white}, {TITLE.black}}
  for number, board in ipairs(state.boards) do
    rows[1][number + 1], rows[2][number + 1], rows[3][number + 1] = number, board.white, board.black
  end
  game.show_card{title = "Scores", rows = rows}
end

local function end_board(winner, points, why)
  table.insert(state.boards, {[winner] = points, [RIVAL[winner]] = 0})
  game.set_score{team = winner, score = game.match().score[winner] + points}
  game.show_message{text = ("%s\n%s scores %d"):format(why, TITLE[winner], points)}
  game.play_effect{name = "cheer"}
  show_card()
  state.phase = "pause"
  stop_clock()
  game.set_turn{}
  game.park_ball{ball = "striker"}
  game.set_timer{name = "board", seconds = PAUSE_S}
end

-- A point for each of the loser's coins, and the queen's unless the loser has covered her.
local function points_for(winner)
  local queen = state.queen == RIVAL[winner] and 0 or QUEEN_POINTS
  return math.max(1, left_on_board(RIVAL[winner]) + queen)
end

local function award_board(winner, why) end_board(winner, points_for(winner), why) end

-- Strokes ------------------------------------------------------------------------------------------

local function return_queen(why)
  state.queen = "on the board"
  put_back(game.ball("queen"), 0)
  return why .. ": the queen goes back"
end

-- Returns what to say, and whether the queen has earned another stroke.
local function judge_queen(team, stroke)
  local own = stroke[team]
  if stroke.queen > 0 then
    local may_take = own > 0 or state.opened[team]
    if stroke.striker > 0 then return return_queen("Foul"), may_take end
    if not may_take then return return_queen("No coin down yet") end
    if state.dues[team] > 0 then return return_queen("A due is owed") end
    state.queen = "uncovered"
    -- With all nine on the board, one coin in the same stroke is not yet a cover.
    if own == 0 or #pocketed(team) == 1 then return "The queen is down: now cover her", true end
  elseif state.queen ~= "uncovered" then
    return
  elseif own == 0 then
    return return_queen("No cover")
  elseif stroke.striker > 0 then
    return -- The cover comes back, and there is one more try.
  end
  state.queen = team
  game.play_effect{name = "bonus", x = MIDDLE, y = MIDDLE, text = "Covered"}
  return TITLE[team] .. " has covered the queen"
end

-- Ends the board if a stroke has left either side with no coins, and says whether it has.
local function judge_finish(team, is_foul)
  local rival, is_covered = RIVAL[team], RIVAL[state.queen]
  local is_clear, rival_is_clear = left_on_board(team) == 0, left_on_board(rival) == 0
  if is_clear and not is_covered then
    end_board(rival, QUEEN_POINTS, "The last coin fell before the queen")
  elseif is_clear and not is_foul then
    award_board(team, TITLE[team] .. " has cleared the board")
  elseif rival_is_clear then
    award_board(rival, ("%s has pocketed %s's last coin"):format(TITLE[team], TITLE[rival]))
  end
  return state.phase == "pause"
end

local function end_turn(goes_on)
  if state.dry >= DRY_LIMIT then
    local lead = left_on_board("black") - left_on_board("white")
    return end_board(lead < 0 and "black" or "white", math.abs(lead), "The board is stuck")
  end
  if not goes_on then pass_turn() end
  begin_turn()
end

local function judge_stroke()
  local team, stroke = state.team, state.stroke
  local own, is_foul = stroke[team], stroke.striker > 0
  game.park_ball{ball = "striker"}
  state.dry = stroke.white + stroke.black > 0 and 0 or state.dry + 1
  if not state.is_broken then
    state.tries = state.tries + 1
    local goes_on = not is_foul and state.tries < BREAK_TRIES
    say(goes_on and "No coin touched: break again" or "No break: the turn passes")
    return end_turn(goes_on)
  end

  local news, queen_goes_on = judge_queen(team, stroke)
  for side in pairs(RIVAL) do state.opened[side] = state.opened[side] or stroke[side] > 0 end
  if judge_finish(team, is_foul) then return end
  if is_foul then
    state.dues[team] = state.dues[team] + 1 + own
    local cost = news and "a due, and the queen back" or "one coin is due"
    news = "Striker down: " .. cost
    game.play_effect{name = "foul"}
  elseif state.dues[team] > 0 and own > 0 then
    news = news or TITLE[team] .. " pays a due"
  end
  for side in pairs(RIVAL) do pay_dues(side) end
  say(news)
  end_turn(own > 0 or queen_goes_on)
end

-- Events -------------------------------------------------------------------------------------------

local timers = {}

function timers.think() game.set_timer{name = "shot", seconds = HURRY_S, visible = true} end

function timers.shot()
  local team = state.team
  local why = "Out of time"
  state.late[team] = state.late[team] + 1
  if state.late[team] == LATE_LIMIT then return award_board(RIVAL[team], TITLE[team] .. " is away") end
  game.park_ball{ball = "striker"}
  say(state.queen == "uncovered" and return_queen(why) or why)
  end_turn(false)
end

function timers.seats()
  local bat, side = player_to_strike()
  local is_same = bat == state.bat and side[1] == state.side[1] and side[2] == state.side[2]
  if state.phase == "aim" and not is_same then begin_turn() end
end

function timers.board()
  local score = game.match().score
  if #state.boards > BOARDS or #state.boards == BOARDS and score.white ~= score.black then
    state.keep.games = state.keep.games + 1
    game.show_message{}
    return game.end_match()
  end
  set_up_board()
  begin_turn()
end

local events = {}

function events.timer(event) timers[event.name]() end

function events.play()
  if state.phase == "aim" then begin_turn() end
end

-- A seat that only changes hands is never seen empty.
function events.join() game.set_timer{name = "seats", seconds = 0.05} end
events.quit = events.join

function events.shot()
  state.phase, state.late[state.team] = "roll", 0
  state.stroke = {white = 0, black = 0, queen = 0, striker = 0}
  stop_clock()
end

function events.hit(event)
  if event.with == "ball" then state.is_broken = true end
end

function events.pocket(event)
  local name = game.ball(event.ball).name
  if state.phase == "roll" then state.stroke[name] = state.stroke[name] + 1 end
end

events.rest = judge_stroke

function on_start()
  state.boards, state.phase = {}, "aim"
  state.keep.games = state.keep.games or 0
  set_up_board()
end

function on_event(event)
  if events[event.type] then events[event.type](event) end
end

-- For bots: what a side is worth, in coins. Points come only at the end of a board.
local function worth(team)
  local is_covering = state.queen == "uncovered" and state.team == team
  local queen = state.queen == team and QUEEN_POINTS or is_covering and 1.5 or 0
  return 10 * game.match().score[team] + #pocketed(team) - state.dues[team] + queen
end

function advice(bat)
  local team = game.bat(bat).team
  return {score = worth(team) - worth(RIVAL[team])}
end
