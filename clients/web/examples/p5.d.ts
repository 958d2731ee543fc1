// The globals of p5.js, for checking sketch.js.
/// <reference types="p5/global" />
