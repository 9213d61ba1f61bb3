/** The answer for one period: its map and its ranking. */
import type { ComponentChildren } from "preact";
import { useEffect, useMemo, useRef } from "preact/hooks";
import { useNumber } from "../../address";
import { useApi, useDatasets } from "../../api/hooks";
import { path, type Run, type Schemas, withQuery } from "../../api/requests";
import { clusterColour, grey } from "../../colours";
import type { Shapes } from "../../map/shapes";
import { type Box, TrajectoryMap } from "../../map/TrajectoryMap";
import { type Answer, Answers, rowsOf } from "./Answers";
import { Drawing, tagsOf } from "./Drawing";
import { type End, ENDS, type Question } from "./Question";
import { useWhen, When } from "./When";

/** Until something is asked, the busiest routes anywhere are shown. They share little, so that they cover more. */
const OVERVIEW_OVERLAP = 0.2;

interface Props {
  run: Run;
  suffix: string;
  shapes: Shapes;
  timetable: Schemas["Timetable"];
  question: Question;
  drawing: End | null;
  onBox: (box: Box) => void;
  onStopDrawing: () => void;
  onPoint: (at: number[]) => void;
  children: ComponentChildren;
}

export function Period({ run, suffix, shapes, timetable, question, drawing, ...props }: Props) {
  const when = useWhen(suffix);
  const { from, to, k, ends, cell, relation } = question;
  const extent = useDatasets().value?.find(({ name }) => name === run.dataset)?.extent;
  const ask = (route: string, query: object) =>
    withQuery(path`/runs/${run.name}/${route}`, { ...query, k, ...when });
  let url = extent ? ask("patterns", { place: extent.join(), max_overlap: OVERVIEW_OVERLAP }) : null;
  if (cell) url = ask("patterns", { place: cell, relation });
  else if (from && to) url = ask("likely", { origin: from, destination: to, ends });
  const answer = useApi<Answer>(url);
  const [picked, pick] = useNumber(`pick${suffix}`);
  const opened = useRef(url);
  useEffect(() => {
    if (url !== opened.current) pick(null); // A link keeps its highlight; a new question has other ranks.
    opened.current = url;
  }, [url]);

  const ways = useMemo(
    () => rowsOf(answer.value).map((row, i) => ({ path: row.path, colour: clusterColour(i) })),
    [answer.value],
  );
  const chosen = picked && ways[picked - 1] ? picked : null;

  const outlines = cell && answer.value && "cells" in answer.value ? answer.value.cells : [];
  return (
    <section
      class="period"
      aria-label={suffix ? "Second period" : "Period"}
      aria-busy={!!url && !answer.fresh}
    >
      <When suffix={suffix} timetable={timetable}>
        {props.children}
      </When>
      <TrajectoryMap
        shapes={shapes}
        paint={grey}
        tags={tagsOf(ways)}
        onBox={drawing ? props.onBox : undefined}
        onPoint={props.onPoint}
        overlay={(project) => (
          <Drawing
            project={project}
            ways={ways}
            chosen={chosen}
            onChoose={(rank) => pick(rank === chosen ? null : rank)}
            places={cell ? {} : { from, to }}
            cells={outlines}
          />
        )}
      >
        {drawing && [
          <span role="status">Drag a box, or click a cell, for the {ENDS[drawing].toLowerCase()}</span>,
          <button onClick={props.onStopDrawing}>Cancel</button>,
        ]}
      </TrajectoryMap>
      <Answers
        answer={answer}
        name={run.name}
        everywhere={!cell}
        geographic={shapes.geographic}
        chosen={chosen}
        onChoose={pick}
      />
    </section>
  );
}
