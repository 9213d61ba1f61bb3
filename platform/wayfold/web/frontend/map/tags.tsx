/** Numbers on the map, which tell apart what colour alone cannot. */
import type { Schemas } from "../api/requests";
import { clusterColour, type Colour, css } from "../colours";
import { fixAt, type Shapes } from "./shapes";
import type { Project } from "./TrajectoryMap";

export interface Tag {
  /** Where it may stand, the best place first. */
  places: number[][];
  text: string;
  colour: Colour;
}

/** More clusters than this are not numbered. */
export const MOST_TAGS = 40;

/** Each tag stands where it covers no earlier one. A tag with no such place is left out. */
export function Tags({ tags, project }: { tags: Tag[]; project: Project }) {
  const taken: number[][] = [];
  const isFree = ([x, y]: number[]) => taken.every((at) => Math.hypot(at[0] - x, at[1] - y) > 21);
  const drawn = tags.map(({ places, text, colour }) => {
    const at = places.map(project).find(isFree);
    if (!at) return null;
    taken.push(at);
    return (
      <g class="tag" transform={`translate(${at})`}>
        <circle r="9" stroke={css(colour)} />
        <text>{text}</text>
      </g>
    );
  });
  return <>{drawn}</>;
}

/** A cluster's number stands near the end of its most typical member, which also shows its direction. */
export function clusterTags(shapes: Shapes, clusters: Schemas["Cut"]["clusters"], colours: number[]): Tag[] {
  const listed = clusters.filter(({ typical }) => typical !== null).slice(0, MOST_TAGS);
  return listed.map(({ cluster, typical }) => {
    const piece = shapes.owners.lastIndexOf(shapes.names.indexOf(typical!));
    const [first, last] = [shapes.offsets[piece], shapes.offsets[piece + 1] - 1];
    const places = Array.from({ length: 12 }, (_, i) =>
      fixAt(shapes, Math.round(last - (last - first) * 0.04 * i)),
    );
    return { places, text: String(cluster), colour: clusterColour(colours[cluster]) };
  });
}
