const game = Carom.join({ room: "class", scene: "playground", name: "Ada" });

function setup() {
  createCanvas(800, 500);
}

function draw() {
  const table = Carom.draw(drawingContext, game);
  if (!table) return;
  const mouse = table.toScene(mouseX, mouseY);
  if (mouseX || mouseY) game.move(mouse.x, mouse.y);

  // Draw your own things on top, such as a dot on each fast ball.
  fill("orange");
  for (const ball of game.balls) {
    const at = table.toCanvas(ball.x, ball.y);
    if (mag(ball.vx, ball.vy) > 500) circle(at.x, at.y, 10);
  }
}
