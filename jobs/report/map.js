// Replaces each still map with one of Plotly's, which zooms, and adds search and selection.
"use strict";

for (const figure of document.querySelectorAll("figure.map")) {
  const part = (name) => figure.querySelector(`.${name}`);
  const data = JSON.parse(part("data").textContent);
  const { x, y, names, ids, side } = data;
  const plot = part("plot");
  const everyone = names.map((_, user) => user);
  const backToFront = [...everyone].reverse();
  const neighbours = everyone.map(() => []);
  for (const [one, other] of data.links) {
    neighbours[one].push(other);
    neighbours[other].push(one);
  }

  // Plotly reads tags in its text.
  const asText = (text) => text.replace(/[&<>]/g, (mark) => `&#${mark.charCodeAt(0)};`);
  const colour = (user) => data.palette[data.colours[user]];
  const element = (tag, text) => Object.assign(document.createElement(tag), { textContent: text });

  const lines = (links, color) => ({
    x: links.flatMap(([one, other]) => [x[one], x[other], null]),
    y: links.flatMap(([one, other]) => [y[one], y[other], null]),
    mode: "lines", line: { color, width: 0.7, simplify: false }, hoverinfo: "skip",
  });

  function draw(selected) {
    const near = new Set(selected === undefined ? everyone : [selected, ...neighbours[selected]]);
    const scale = Math.min(plot.clientWidth, plot.clientHeight) / side;
    const labelled = selected === undefined ? data.labelled : [selected];
    const own = selected === undefined ? [] : neighbours[selected].map((user) => [selected, user]);
    const axis = { visible: false, range: [0, side] };
    return Plotly.react(plot, [
      lines(data.links.slice(0, data.drawn), "#e1e6ec"),
      lines(own, "#1c2430"),
      {
        x: backToFront.map((user) => x[user]),
        y: backToFront.map((user) => y[user]),
        text: backToFront.map((user) => asText(names[user])),
        mode: "markers", hoverinfo: "text",
        marker: {
          size: backToFront.map((user) => Math.max(3, 2 * data.radii[user] * scale)),
          color: backToFront.map(colour),
          opacity: backToFront.map((user) => (near.has(user) ? 1 : 0.18)),
          line: { width: 0.5, color: "white" },
        },
      },
    ], {
      xaxis: plot.layout?.xaxis ?? axis,
      yaxis: plot.layout?.yaxis ?? { ...axis, range: [side, 0], scaleanchor: "x" },
      annotations: labelled.slice(0, scale < 0.5 ? 6 : undefined).map((user) => ({
        x: x[user], y: y[user], text: asText(names[user]), showarrow: false,
        yshift: data.radii[user] * scale + 9, bgcolor: "rgba(255,255,255,.8)", borderpad: 0,
      })),
      font: { family: "system-ui, sans-serif", color: "#1c2430" },
      margin: { l: 0, r: 0, t: 0, b: 0 }, showlegend: false, dragmode: "pan", hovermode: "closest",
    }, {
      displayModeBar: false, scrollZoom: true, responsive: true, showTips: false, typesetMath: false,
    });
  }

  function zoom(factor, centre) {
    const ranges = [plot.layout.xaxis.range, plot.layout.yaxis.range].map(([from, to], at) => {
      const middle = centre ? centre[at] : (from + to) / 2;
      return [middle - (to - from) / 2 / factor, middle + (to - from) / 2 / factor];
    });
    Plotly.relayout(plot, { "xaxis.range": ranges[0], "yaxis.range": ranges[1] });
  }

  function list(heading, users) {
    const buttons = users.slice(0, 60).map((user) => {
      const button = element("button", names[user]);
      button.style.borderLeftColor = colour(user);
      button.addEventListener("click", () => select(user));
      return button;
    });
    part("people").replaceChildren(element("p", heading), ...buttons);
  }

  function select(user) {
    const rows = [["Id", ids], ...data.scores].map(([name, values]) => {
      const row = element("tr", "");
      row.append(element("th", name), element("td", values[user]));
      return row;
    });
    const table = element("table", "");
    table.append(...rows);
    part("scores").replaceChildren(element("h4", names[user]), table);
    const own = [...neighbours[user]].sort((one, other) => one - other);
    list(`Neighbours${data.whole ? "" : " on this map"}: ${own.length}`, own);
    const isInside = (at, range) => (at - range[0]) * (at - range[1]) < 0;
    draw(user).then(() => {
      const { xaxis, yaxis } = plot.layout;
      if (!isInside(x[user], xaxis.range) || !isInside(y[user], yaxis.range)) {
        zoom(1, [x[user], y[user]]);
      }
    });
  }

  const folded = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
  function search() {
    const wanted = folded(part("search").value.trim().replace(/^@/, ""));
    const texts = (user) => [names[user], ids[user]].map(folded);
    const found = everyone.filter((user) => texts(user).some((text) => text.includes(wanted)));
    found.sort((one, other) => texts(other).includes(wanted) - texts(one).includes(wanted));
    part("scores").replaceChildren();
    list(wanted ? `Found on this map: ${found.length}` : "Select a user, such as:",
      wanted ? found : everyone.slice(0, 12));
    return found;
  }

  figure.classList.add("live");
  search();
  draw().then(() => plot.on("plotly_click", ({ points }) => select(backToFront[points[0].pointIndex])));
  part("search").addEventListener("input", search);
  part("search").addEventListener("keydown", ({ key }) => {
    const [first] = key === "Enter" ? search() : [];
    if (first !== undefined) select(first);
  });
  part("nearer").addEventListener("click", () => zoom(1.6));
  part("farther").addEventListener("click", () => zoom(1 / 1.6));
  part("reset").addEventListener("click", () => {
    part("search").value = "";
    search();
    draw().then(() => Plotly.relayout(plot, { "xaxis.range": [0, side], "yaxis.range": [side, 0] }));
  });
}
