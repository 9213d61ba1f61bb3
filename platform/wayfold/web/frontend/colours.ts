export type Colour = readonly [red: number, green: number, blue: number];

const parse = (hex: string) => [0, 2, 4].map((i) => parseInt(hex.slice(i, i + 2), 16)) as unknown as Colour;

// From the schemes of Okabe and Ito and of Paul Tol, which colour-blind readers can tell apart. No list
// of twenty is safe throughout, so maps also print each cluster's number.
const CLUSTERS = (
  "0072b2 e69f00 009e73 cc79a7 56b4e9 d55e00 332288 999933 882255 44aa99 " +
  "663333 ee3377 117733 aa4499 ccbb44 225555 ee8866 6699cc 99bb55 222222"
)
  .split(" ")
  .map(parse);

/** Noise has no colour of its own. A number of the form 0x1RRGGBB is that colour. */
export const clusterColour = (index?: number) =>
  index === undefined || index < 0
    ? NOISE
    : index >> 24
      ? parse(index.toString(16).slice(1))
      : CLUSTERS[index % CLUSTERS.length];
const NOISE = parse("9aa1aa");
export const [RED, BLUE, GREEN, GREY, SLATE, INK] = "d1242f 1565d8 009e73 c5cad1 4a6785 1f2328"
  .split(" ")
  .map(parse);
/** Paints for trajectories that are the background, and for those that have no clusters. */
export const [grey, slate] = [() => GREY, () => SLATE];
export const css = (colour: Colour) => `rgb(${colour.join(" ")})`;

/** From almost white at 0 to dark blue at 1. */
export function shade(share: number): Colour {
  const stops = ["f7fbff", "9ecae1", "3182bd", "08306b"].map(parse);
  const at = Math.min(Math.max(share, 0), 0.9999) * (stops.length - 1);
  const [low, high] = stops.slice(Math.floor(at));
  return low.map((value, i) => Math.round(value + (at % 1) * (high[i] - value))) as unknown as Colour;
}
