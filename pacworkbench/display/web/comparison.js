// The latest retrieved case beside the present, attribute by attribute.

function createComparison({ attributes, words, ticks, who, now, case: stored, match, similarity }) {
  const title = element("div", { class: "pw-similarity" });
  const rows = attributes.map((name) => {
    const cells = [element("span", {}), element("span", {}), element("meter", { max: 100 })];
    return { cells, parts: [element("span", {}, name.replaceAll("_", " ")), ...cells] };
  });
  const heads = ["", "now", "case", "match"].map((text) => element("b", {}, text));
  const grid = element("div", { class: "pw-match" }, ...heads, ...rows.flatMap((row) => row.parts));

  function update(tick) {
    const latest = ticks.findLastIndex((then) => then <= tick);
    const whose = who?.[latest] ? `, for ${who[latest]}` : "";
    title.textContent =
      latest < 0 ? "No case retrieved yet" : `Latest case${whose}: ${similarity[latest]}% similar`;
    rows.forEach(({ cells }, i) => {
      const word = (values) =>
        latest < 0 ? "" : (words[i][values[latest][i]] ?? values[latest][i]);
      [cells[0].textContent, cells[1].textContent] = [word(now), word(stored)];
      cells[2].value = latest < 0 ? 0 : match[latest][i];
    });
  }

  return { node: element("div", {}, title, grid), update };
}
