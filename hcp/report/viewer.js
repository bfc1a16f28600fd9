// Shows one recall beside the original. Text only ever enters the page as text nodes.
(async () => {
  const element = (id) => document.getElementById(id);
  const bytes = Uint8Array.from(atob(element("recalls").textContent), (c) => c.charCodeAt(0));
  const unpacked = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  const { original, texts, runs } = await new Response(unpacked).json();
  const invisible = { "\r": "return", "\n": "newline" };

  function fill(id, text, marks) {
    const nodes = Array.from(text, (symbol, position) => {
      if (marks[position] !== "1") return symbol;
      const mark = document.createElement("mark");
      mark.textContent = symbol;
      mark.className = invisible[symbol] ?? "";
      return mark;
    });
    element(id).replaceChildren(...nodes);
    element(id).normalize();
  }

  function show() {
    const run = runs[["model", "seed", "feedback"].map((id) => element(id).value).join(" ")];
    const [sweep, distance, promptErrors, index] = run[element("sweep").value - 1];
    const [text, wrong, missing] = texts[index];
    fill("original", original, missing);
    fill("recalled", text, wrong);
    element("score").value =
      `After sweep ${sweep}: edit distance ${distance}. ` +
      `Wrong predictions within the prompt: ${promptErrors}.`;
  }

  element("recall").addEventListener("input", show);
  show();
})();
