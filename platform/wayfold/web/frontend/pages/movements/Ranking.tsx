/** The movements or the patterns of an answer, as a table. */
import type { Loaded } from "../../api/hooks";
import type { Schemas } from "../../api/requests";
import { clusterColour } from "../../colours";
import { counted, rounded, whole } from "../../format";
import { Swatch } from "../../parts/runs";
import { Awaiting } from "../../parts/states";

export type Answer = Schemas["Likely"] | Schemas["Patterns"];
type Row = Schemas["Movement"] | Schemas["Pattern"];

export const rowsOf = (answer?: Answer): Row[] =>
  !answer ? [] : "movements" in answer ? answer.movements : answer.patterns;
export const distance = (length: number, geographic: boolean) =>
  !geographic ? rounded(length) : length < 1000 ? `${rounded(length)} m` : `${rounded(length / 1000)} km`;

const MOVEMENTS = {
  Share: "The chance of exactly these cells, among the trips from the origin to the destination",
  "Log likelihood": "The natural log of that chance among all trips of the period",
  Support: "How often all of it was travelled, if that is frequent. Otherwise it is pieced together",
};
const PATTERNS = {
  Support: "How often all of it was travelled",
  "Free demand": "Those that enter it other than from a frequent route",
  "Free supply": "Those that leave it other than into a frequent route",
};

const values = (row: Row) =>
  "share" in row
    ? [
        row.share < 1e-4 ? "< 0.01%" : `${+(100 * row.share).toPrecision(2)}%`,
        row.log_likelihood.toFixed(2),
        rounded(row.support),
      ]
    : [row.support, row.free_demand, row.free_supply].map(whole);

interface Props {
  answer: Loaded<Answer>;
  asked: boolean;
  geographic: boolean;
  chosen: number | null;
  onChoose: (rank: number) => void;
}

export function Ranking({ answer, asked, geographic, chosen, onChoose }: Props) {
  const { value } = answer;
  if (!asked)
    return <div class="panel ranked awaiting">Draw an origin and a destination, or click a cell.</div>;
  if (!value) return <Awaiting for={[answer]} class="panel ranked" />;
  const [likely, rows] = ["movements" in value, rowsOf(value)];
  return (
    <div class="panel ranked">
      <header>
        <h2>{likely ? "Most likely movements" : "Frequent routes"}</h2>
        <span class="quiet">
          {"matching" in value && rows.length > 0 && `${rows.length} of ${whole(value.matching)}, `}
          from {counted(value.trips, "trip")}
        </span>
      </header>
      {value.reason ? (
        <p class="awaiting" role="status">
          {value.reason}
        </p>
      ) : (
        <div class="scrolls">
          <table>
            <thead>
              <tr>
                <th>Rank</th>
                {Object.entries(likely ? MOVEMENTS : PATTERNS).map(([title, meaning]) => (
                  <th class="number" title={meaning}>
                    {title}
                  </th>
                ))}
                <th class="number">Length</th>
              </tr>
            </thead>
            <tbody>
              {rows.map((row, i) => (
                <tr class={chosen === i + 1 ? "chosen" : ""} onClick={() => onChoose(i + 1)}>
                  <td>
                    <button class="link" aria-label={`Highlight ${i + 1}`} aria-pressed={chosen === i + 1}>
                      <Swatch colour={clusterColour(i)} /> {i + 1}
                    </button>
                  </td>
                  {[...values(row), distance(row.length, geographic)].map((text) => (
                    <td class="number">{text}</td>
                  ))}
                </tr>
              ))}
            </tbody>
          </table>
        </div>
      )}
    </div>
  );
}
