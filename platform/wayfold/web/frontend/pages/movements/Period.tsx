/** The answer for one period: its map and its ranking. */
import type { ComponentChildren } from "preact";
import { useEffect, useMemo, useRef } from "preact/hooks";
import { useNumber } from "../../address";
import { useApi } from "../../api/hooks";
import { path, type Run, type Schemas, withQuery } from "../../api/requests";
import { clusterColour, GREY } from "../../colours";
import type { Shapes } from "../../map/shapes";
import { type Box, TrajectoryMap } from "../../map/TrajectoryMap";
import { Drawing, tagsOf } from "./Drawing";
import { type End, ENDS, type Question } from "./Question";
import { type Answer, Ranking, rowsOf } from "./Ranking";
import { useWhen, When } from "./When";

const grey = () => GREY;

interface Props {
  run: Run;
  suffix: string;
  shapes: Shapes;
  timetable: Schemas["Timetable"];
  question: Question;
  drawing: End | null;
  onBox: (box: Box) => void;
  onPoint: (at: number[]) => void;
  children: ComponentChildren;
}

export function Period({ run, suffix, shapes, timetable, question, drawing, ...props }: Props) {
  const when = useWhen(suffix);
  const { from, to, k, ends, cell, relation } = question;
  const url = cell
    ? withQuery(path`/runs/${run.name}/patterns`, { place: cell, relation, k, ...when })
    : from && to
      ? withQuery(path`/runs/${run.name}/likely`, { origin: from, destination: to, k, ends, ...when })
      : null;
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
  const toggle = (rank: number) => pick(rank === chosen ? null : rank);
  const outlines = answer.value && "cells" in answer.value ? answer.value.cells : [];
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
            onChoose={toggle}
            places={cell ? {} : { from, to }}
            cells={outlines}
          />
        )}
      >
        {drawing && (
          <span role="status">Drag a box, or click a cell, for the {ENDS[drawing].toLowerCase()}</span>
        )}
      </TrajectoryMap>
      <Ranking
        answer={answer}
        asked={!!url}
        geographic={shapes.geographic}
        chosen={chosen}
        onChoose={toggle}
      />
    </section>
  );
}
