// The address of the server's root. The game page is also served joined into one file, /page.js, so
// only modules in this folder may go by import.meta.url.

export const ROOT = new URL(".", import.meta.url);
