/** When each listed group was together, and the moment that the map shows. */
import { useMemo } from "preact/hooks";
import { clusterColour, css } from "../../colours";
import { duration, instant } from "../../format";
import { Panel } from "../../parts/layout";
import { useSize } from "../../parts/size";
import { Axis } from "../../plots/Axis";
import { datedMarks, elapsedMarks } from "../../plots/times";
import type { Film, Group } from "./positions";

const [SIDE, AXIS, TALLEST] = [36, 34, 18];

/** Each group takes the first lane that is free at its start. */
function lanesOf(groups: Group[]): Map<Group, number> {
  const [ends, lanes] = [[] as number[], new Map<Group, number>()];
  for (const group of groups.toSorted((a, b) => a.start_t - b.start_t)) {
    const free = ends.findIndex((end) => end < group.start_t);
    lanes.set(group, free < 0 ? ends.length : free);
    ends[lanes.get(group)!] = group.end_t;
  }
  return lanes;
}

interface Props {
  film: Film;
  groups: Group[];
  time: number;
  choose: (group: number | null) => void;
}

export function Timeline({ film, groups, time, choose }: Props) {
  const [box, { width, height }] = useSize();
  const [start, end] = [film.period[0], Math.max(film.period[1], film.period[0] + 1)];
  const across = (t: number) => SIDE + ((t - start) / (end - start)) * (width - 2 * SIDE);
  const chosen = film.group?.number;
  const drawing = useMemo(() => {
    if (!width) return null;
    const lanes = lanesOf(groups);
    const pitch = Math.min((height - AXIS) / (Math.max(0, ...lanes.values()) + 1), TALLEST);
    const [unit, marks] = film.absolute
      ? ["Time (UTC)", datedMarks(start, end, "UTC")]
      : elapsedMarks(start, end);
    const area = { left: SIDE, top: 0, right: width - SIDE, bottom: height - AXIS };
    const bars = [...lanes].map(([{ number, members, seconds, start_t, end_t }, lane]) => (
      <rect
        x={across(start_t)}
        y={lane * pitch}
        width={Math.max(across(end_t) - across(start_t), 2)}
        height={0.8 * pitch}
        rx="2"
        fill={css(clusterColour(number))}
        opacity={chosen === undefined || chosen === number ? 1 : 0.25}
        onClick={() => choose(number === chosen ? null : number)}
      >
        <title>
          Group {number}: {members.length} objects for {duration(seconds)}, from{" "}
          {instant(start_t, film.absolute)}
        </title>
      </rect>
    ));
    return (
      <g>
        <Axis side="bottom" area={area} title={unit} marks={marks.map(([t, text]) => [across(t), text])} />
        {bars}
      </g>
    );
  }, [groups, width, height, chosen, start, end]);
  return (
    <Panel title="When the listed groups were together" class="timeline">
      <div class="plot" ref={box}>
        <svg role="img" aria-label="Timeline of the groups">
          {drawing}
          <line class="cursor" x1={across(time)} x2={across(time)} y2={Math.max(height - AXIS, 0)} />
        </svg>
      </div>
    </Panel>
  );
}
