/** What became of the rows of a load, and of the points of a preparation. */
import type { Schemas } from "../../../api/requests";
import { counted, whole } from "../../../format";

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
            {!!trajectories && (
              <span class="quiet">({counted(trajectories, "whole trajectory", "whole trajectories")})</span>
            )}
          </li>
        ))}
      </ul>
    </div>
  );
}

export function Notes({ notes }: { notes: string[] }) {
  return (
    <ul class="account quiet">
      {notes.map((note) => (
        <li>{note.split("`").map((part, i) => (i % 2 ? <code>{part}</code> : part))}</li>
      ))}
    </ul>
  );
}

export function Totals({ of }: { of: Record<string, number> }) {
  return (
    <dl class="scores">
      {Object.entries(of).map(([title, value]) => (
        <div>
          <dt>{title}</dt>
          <dd>{whole(value)}</dd>
        </div>
      ))}
    </dl>
  );
}
