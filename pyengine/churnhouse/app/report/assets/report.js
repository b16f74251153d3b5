// Draws each chart from the JSON beside it. The body is aria-busy until all are drawn.
"use strict";

const template = { layout: JSON.parse(document.getElementById("theme").textContent) };
const switcher = document.getElementById("segment");

async function draw(chart) {
  const block = chart.parentElement;
  const figures = JSON.parse(block.querySelector("script").textContent);
  const tag = block.querySelector(".segment");
  const segment = tag && switcher ? switcher.selectedIndex : 0;
  const figure = figures[segment];
  if (tag) {
    tag.textContent = segment ? switcher.options[segment].textContent : "";
    tag.hidden = !segment;
  }
  chart.hidden = !figure;
  block.querySelector(".empty").hidden = Boolean(figure);
  if (figure) {
    const layout = { ...figure.layout, template, width: chart.clientWidth };
    // Plotly would let the names of periods run into each other.
    if (layout.xaxis.type === "category" && layout.xaxis.nticks) {
      layout.xaxis.nticks = Math.min(layout.xaxis.nticks, Math.floor(layout.width / 100));
    }
    await Plotly.react(chart, figure.data, layout, { displayModeBar: false });
  }
}

let queue = Promise.resolve();
let waiting = 0;

function drawAll(selector) {
  waiting += 1;
  document.body.setAttribute("aria-busy", "true");
  for (const chart of document.querySelectorAll(selector)) {
    // The pause lets the page paint and scroll between charts; one that fails stops no other.
    const pause = () => new Promise((resume) => setTimeout(resume));
    queue = queue.then(() => draw(chart)).catch(console.error).then(pause);
  }
  queue = queue.then(() => document.body.setAttribute("aria-busy", String(--waiting > 0)));
}

// A phone also fires resize when its address bar slides away, which changes no width.
const main = document.querySelector("main");
let width = main.clientWidth;
let timer;
addEventListener("resize", () => {
  clearTimeout(timer);
  timer = setTimeout(() => {
    if (main.clientWidth !== width) drawAll(".chart");
    width = main.clientWidth;
  }, 150);
});
switcher?.addEventListener("change", () => drawAll("#switched .chart"));
drawAll(".chart");
