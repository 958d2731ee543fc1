// The game and the clock that the Node peers share. As in epoll_server.c, the ball ignores the bats.
export const TICK_RATE = 60;

const round = (value) => Math.round(value * 1000) / 1000;

export function stepBall(ball) {
  ball.x = round(ball.x + ball.vx / TICK_RATE);
  ball.y = round(ball.y + ball.vy / TICK_RATE);
  if (ball.x < 20 || ball.x > 780) ball.vx = -ball.vx;
  if (ball.y < 20 || ball.y > 580) ball.vy = -ball.vy;
}

export function stepBat(bat, input) {
  bat.vx = round((input.x - bat.x) * TICK_RATE);
  bat.vy = round((input.y - bat.y) * TICK_RATE);
  bat.x = input.x;
  bat.y = input.y;
  bat.ack = input.seq;
}

/** One timer for all rooms, since that wakes least. It keeps to absolute deadlines. */
export function everyTick(tick) {
  let due = performance.now();
  (function run() {
    tick();
    due = Math.max(due + 1000 / TICK_RATE, performance.now() - 100);
    setTimeout(run, due - performance.now());
  })();
}
