// Renders each figure[data-chart] from its JSON: Plot's options, with marks as {mark, data, ...options}.
import * as Plot from "./vendor/plot.js";

function renderChart(figure) {
  const { marks, ...options } = JSON.parse(figure.dataset.chart);
  const width = Math.min(figure.clientWidth || 720, options.width ?? 900);
  const chart = Plot.plot({
    ...options,
    width,
    className: "plot",
    marks: marks.map(({ mark, data, ...markOptions }) => Plot[mark](data, markOptions)),
  });
  // The content security policy forbids Plot's own <style>, so site.css has its rules.
  chart.querySelectorAll("style").forEach((style) => style.remove());
  // The caption and the adjacent table are the text alternative.
  chart.setAttribute("aria-hidden", "true");
  figure.querySelector(".drawing").replaceChildren(chart);
}

function renderAllCharts() {
  document.querySelectorAll("figure[data-chart]").forEach(renderChart);
}

renderAllCharts();
addEventListener("resize", renderAllCharts);
document.addEventListener("htmx:after:settle", renderAllCharts);
document.addEventListener("toggle", renderAllCharts, true);
