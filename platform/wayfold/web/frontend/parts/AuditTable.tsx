import type { Schemas } from "../api/requests";
import { moment, settings } from "../format";

export function AuditTable({ entries }: { entries: Schemas["AuditEntry"][] }) {
  if (!entries.length) return <p class="quiet">Nothing is recorded here.</p>;
  return (
    <table class="audit">
      <thead>
        <tr>
          {["Time", "Actor", "Action", "Subject", "Details"].map((title) => (
            <th>{title}</th>
          ))}
        </tr>
      </thead>
      <tbody>
        {entries.map(({ time, actor, action, subject, details: { parameters, ...details } }) => (
          <tr>
            <td>{moment(time)}</td>
            <td>{actor}</td>
            <td>{action}</td>
            <td>{subject}</td>
            <td class="wraps quiet">{settings({ ...details, ...(parameters as object) })}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
