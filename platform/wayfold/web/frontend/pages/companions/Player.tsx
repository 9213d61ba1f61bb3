/** Playback on the map, with the members of groups in colour while they are together. */
import { PathLayer } from "@deck.gl/layers";
import { useCallback, useEffect, useMemo, useState } from "preact/hooks";
import { useNumber } from "../../address";
import type { Schemas } from "../../api/requests";
import { clusterColour, css, grey } from "../../colours";
import { counted, duration, instant } from "../../format";
import type { Shapes } from "../../map/shapes";
import { type Project, TrajectoryMap } from "../../map/TrajectoryMap";
import { Select } from "../../parts/controls";
import { asShapes, endOf, type Film, type Group, lastFrame, placeOf, positionsOf, trail } from "./positions";
import { Timeline } from "./Timeline";

const [FRAMES_A_SECOND, SHORTEST_SECONDS, MOST_NAMED] = [15, 10, 12];

/** The moment shown. It is in the address except while it runs. */
function useClock(film: Film, opening: number) {
  const [saved, save] = useNumber("t");
  const [running, setRunning] = useState<number | null>(null);
  const [speed, setSpeed] = useState(1);
  const [playing, end] = [running !== null, endOf(film)];
  const time = Math.min(Math.max(running ?? saved ?? opening, film.start), end);
  const seek = (t: number) => (setRunning(null), save(+t.toFixed(3)));
  useEffect(() => setRunning(null), [film]);
  useEffect(() => {
    if (!playing) return;
    const rate = (speed * (end - film.start)) / Math.max(lastFrame(film) / FRAMES_A_SECOND, SHORTEST_SECONDS);
    const began = performance.now();
    let request = requestAnimationFrame(function tick() {
      const t = time + (rate * (performance.now() - began)) / 1000;
      if (t >= end) return seek(end);
      setRunning(t);
      request = requestAnimationFrame(tick);
    });
    return () => cancelAnimationFrame(request);
  }, [playing, speed]);
  const toggle = () => (playing ? seek(time) : setRunning(time < end ? time : film.start));
  return { time, playing, speed, setSpeed, seek, toggle };
}

interface Props {
  shapes: Shapes;
  film: Film;
  interval: number;
  groups: Group[];
  paths?: Schemas["Outline"][];
  choose: (group: number | null) => void;
}

export function Player({ shapes, film, interval, groups, paths, choose }: Props) {
  const { geographic } = shapes;
  const shown = film.group ? [film.group] : groups;
  const opening = shown.length ? (shown[0].start_t + shown[0].end_t) / 2 : film.start;
  const { time, playing, speed, setSpeed, seek, toggle } = useClock(film, opening);
  const { layers, frame } = useMemo(() => {
    const { group, names } = film;
    const data = group
      ? names.flatMap((name, object) =>
          group.members.includes(name)
            ? [{ number: group.number, path: trail(film, object, group.start_t, group.end_t, geographic) }]
            : [],
        )
      : (paths ?? []).toReversed().flatMap(({ number, pieces }) => pieces.map((path) => ({ number, path })));
    const places = data.flatMap((one) => one.path);
    const trails = () =>
      new PathLayer<(typeof data)[number]>({
        id: "trails",
        data,
        getPath: (one) => one.path as [number, number][],
        getColor: (one) => [...clusterColour(one.number), 170],
        getWidth: group ? 2 : 3,
        widthUnits: "pixels",
        pickable: true,
      });
    return {
      layers: [trails],
      frame: places.length > 1 ? asShapes(positionsOf(places), geographic) : undefined,
    };
  }, [film, paths]);
  const pick = useCallback((_: number[], one?: { number: number }) => one && choose(one.number), []);

  // An object in several groups takes the colour of the first listed.
  const together = shown.filter((one) => one.start_t <= time + 1e-6 && time <= one.end_t + 1e-6);
  const groupOf = new Map(
    together.toReversed().flatMap((one) => one.members.map((name) => [name, one.number])),
  );
  const own = new Set(film.group?.members);
  const overlay = (project: Project) => {
    const present = film.names.flatMap((name, object) => {
      const at = placeOf(film, object, time, geographic);
      return at ? [{ name, at: project(at), marked: groupOf.has(name) || own.has(name) }] : [];
    });
    const marked = present.filter((one) => one.marked).sort((a, b) => a.at[1] - b.at[1]);
    let line = -Infinity;
    return (
      <>
        <path
          class="bystanders"
          d={present.map(({ at, marked }) => (marked ? "" : `M${at}h0.01`)).join("")}
        />
        {own.size > 0 &&
          own.size <= MOST_NAMED &&
          marked.map(({ name, at: [x, y] }) => (
            <text class="member-name haloed" x={x + 11} y={(line = Math.max(y, line + 13))}>
              {name.slice(0, 40)}
            </text>
          ))}
        {marked.map(({ name, at: [x, y] }) => (
          <circle
            key={name}
            class={groupOf.has(name) ? "member" : "member apart"}
            cx={x}
            cy={y}
            r="5.5"
            style={{ color: css(clusterColour(groupOf.get(name) ?? film.group?.number)) }}
          />
        ))}
      </>
    );
  };
  return (
    <>
      <TrajectoryMap
        shapes={shapes}
        frame={frame}
        paint={grey}
        layers={layers}
        overlay={overlay}
        onPoint={pick}
      >
        <span>
          {film.group
            ? `Group ${film.group.number}, ${instant(film.group.start_t, film.absolute)} to ${instant(film.group.end_t, film.absolute)}`
            : `${counted(together.length, "listed group")} together now`}
          {film.step > interval * 1.5 && ` · a frame every ${duration(film.step)}`}
          {film.sampled && ` · ${counted(film.names.length, "object")} shown`}
        </span>
        {film.group && <button onClick={() => choose(null)}>All groups</button>}
      </TrajectoryMap>
      <div class="panel strip player">
        <button class="primary" onClick={toggle}>
          {playing ? "Pause" : "Play"}
        </button>
        <Select
          label="Speed"
          value={speed}
          options={[0.25, 1, 4].map((one) => [one, `× ${one}`])}
          onChange={(one) => setSpeed(+one)}
        />
        <input
          type="range"
          aria-label="Time"
          max={lastFrame(film)}
          value={Math.round((time - film.start) / film.step)}
          aria-valuetext={instant(time, film.absolute)}
          onInput={(event) => seek(film.start + film.step * +event.currentTarget.value)}
        />
        <time>{instant(time, film.absolute)}</time>
      </div>
      <Timeline film={film} groups={groups} time={time} choose={choose} />
    </>
  );
}
