// Line icons on a 24 by 24 grid.

const SVG_NAMESPACE = "http://www.w3.org/2000/svg";
const CIRCLE_PATH = "M12 3a9 9 0 1 0 0 18a9 9 0 0 0 0-18";

const PATH_BY_ICON_NAME = {
  alert: `${CIRCLE_PATH}M12 7.5v5M12 16.2v.1`,
  check: "M5 12.5l4.5 4.5L19 7.5",
  chevron: "M9 6l6 6-6 6",
  clock: `${CIRCLE_PATH}M12 7.5V12l3 2`,
  close: "M6 6l12 12M18 6L6 18",
  copy: "M9 9h11v11H9zM5 15H4V4h11v1",
  down: "M12 5v14M6 13l6 6 6-6",
  file: "M14 3H6v18h13V8zM14 3v5h5",
  info: `${CIRCLE_PATH}M12 11v5.5M12 7.8v.1`,
  interrupt: `${CIRCLE_PATH}M9 9l6 6M15 9l-6 6`,
  menu: "M4 7h16M4 12h16M4 17h16",
  panel: "M4 5h16v14H4zM14.5 5v14",
  play: "M8 5.5v13L18.5 12z",
  plus: "M12 5v14M5 12h14",
  room: "M4 5h16v11h-9l-4 4v-4H4z",
  send: "M12 19V5M6 11l6-6 6 6",
  stop: "M6.5 6.5h11v11h-11z",
  thought: "M9.5 21h5M9 17.5c0-3-3-4-3-8a6 6 0 0 1 12 0c0 4-3 5-3 8z",
  tool: "M5 7l5 5-5 5M12.5 17.5H19",
  usage: "M6 19v-6M12 19V5M18 19v-9",
};

export function createIcon(name) {
  const svg = document.createElementNS(SVG_NAMESPACE, "svg");
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.setAttribute("class", `icon icon-${name}`);
  svg.setAttribute("aria-hidden", "true");
  svg
    .appendChild(document.createElementNS(SVG_NAMESPACE, "path"))
    .setAttribute("d", PATH_BY_ICON_NAME[name]);
  return svg;
}
