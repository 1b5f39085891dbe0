"use strict";

// The source line and the runs of assembly that share each key.
const partsOf = new Map();
for (const part of document.querySelectorAll("[data-line]")) {
  if (!partsOf.has(part.dataset.line)) partsOf.set(part.dataset.line, []);
  partsOf.get(part.dataset.line).push(part);
}

function mark(name, key) {
  for (const part of document.querySelectorAll("." + name)) part.classList.remove(name);
  for (const part of partsOf.get(key) ?? []) part.classList.add(name);
}

document.addEventListener("mouseover", (event) => mark("near", event.target.closest("[data-line]")?.dataset.line));

// Clicking a source line again goes on to its next run of assembly.
let turn = 0;
document.addEventListener("click", (event) => {
  const clicked = event.target.closest("[data-line]");
  if (!clicked || !getSelection().isCollapsed) return;
  event.preventDefault();
  turn = clicked.classList.contains("chosen") ? turn + 1 : 0;
  mark("chosen", clicked.dataset.line);
  const opposite = partsOf.get(clicked.dataset.line).filter((part) => part.parentNode !== clicked.parentNode);
  opposite[turn % opposite.length].scrollIntoView({ block: "start", inline: "start" });
});

// Tables of constants come before the code.
document.querySelector("#assembly [data-line]")?.scrollIntoView({ block: "start", inline: "start" });
