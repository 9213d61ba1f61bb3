/** What became of the rows of a load, and of the points of a preparation. */
import type { Schemas } from "../../api/requests";
import { counted, whole } from "../../format";
import { Message } from "../../parts/states";

export function Ledger({ read, rejections }: { read: number; rejections: Schemas["Rejection"][] }) {
  const rejected = rejections.reduce((sum, { rows }) => sum + rows, 0);
  return (
    <div>
      {counted(read, "row")} read = {whole(read - rejected)} kept + {whole(rejected)} rejected
      <ul class="account">
        {rejections.map(({ rows, reason, file, line, value }) => (
          <li>
            {counted(rows, "row")}: {reason}{" "}
            <span class="quiet">
              (first at {file}, line {line}
              {value && `: ${value}`})
            </span>
          </li>
        ))}
      </ul>
    </div>
  );
}

export function Dropped({ dropped }: { dropped: Schemas["Dropped"][] }) {
  const total = dropped.reduce((sum, { points }) => sum + points, 0);
  return (
    <div>
      {counted(total, "point")} dropped
      <ul class="account">
        {dropped.map(({ points, reason, trajectories }) => (
          <li>
            {counted(points, "point")}: {reason}{" "}
            {!!trajectories && <span class="quiet">({counted(trajectories, "whole trajectory")})</span>}
          </li>
        ))}
      </ul>
    </div>
  );
}

/** Notes end with a command where they suggest preparing the dataset. */
export const PREPARE_COMMAND = /: `wayfold prepare .* --(?:trips|(max-speed \S+))`$/;

/** A note with the page's controls in place of commands and their options. */
const forThePage = (note: string) =>
  note
    .replace(PREPARE_COMMAND, (_, option) => `, use “Split into trips…”${option ? ` with ${option}` : ""}.`)
    .replace(/give --([a-z-]+)/g, "load it with $1 filled in");

export function Notes({ notes }: { notes: string[] }) {
  return (
    <ul class="account quiet">
      {notes.map((note) => (
        <li>
          <Message text={forThePage(note)} />
        </li>
      ))}
    </ul>
  );
}
