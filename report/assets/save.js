// Saves the pictures of a figure as SVG files.

/**
 * @param {SVGSVGElement} picture
 * @param {string} name
 */
function save(picture, name) {
  const text = new XMLSerializer().serializeToString(picture);
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([text], { type: "image/svg+xml" }));
  link.download = `${name}.svg`;
  link.click();
}

for (const figure of document.querySelectorAll("figure")) {
  const pictures = [...figure.children].filter((child) => child instanceof SVGSVGElement);
  figure.querySelector(".save")?.addEventListener("click", () => {
    pictures.forEach((picture, index) => save(picture, `${figure.dataset.name}${index > 0 ? `-${index + 1}` : ""}`));
  });
}
