/** Small pieces that show a run wherever it appears. */
import { path, type Run } from "../api/requests";
import { type Colour, css, shade } from "../colours";
import { score, SCORES } from "../format";

export const RunLink = ({ name }: { name: string }) => <a href={path`/runs/${name}`}>{name}</a>;
export const Swatch = ({ colour }: { colour: Colour }) => (
  <i class="swatch" style={{ background: css(colour) }} />
);

/** A score from 0 to 1, with a bar that darkens as it rises. */
export function ScoreBar({ value }: { value?: number }) {
  if (value === undefined) return <span class="quiet">–</span>;
  return (
    <span class="score-bar">
      <span>
        <i
          style={{ width: `${100 * Math.max(value, 0)}%`, background: css(shade(0.2 + 0.8 * value ** 3)) }}
        />
      </span>
      {score(value)}
    </span>
  );
}

/** A run's scores in a row, with the change from another run's. */
export function Scores({ run, against }: { run: Run; against?: Run }) {
  const change = (name: string) => run.metrics[name] - (against?.metrics[name] ?? NaN);
  return (
    <dl class="scores">
      {"clusters" in run.metrics && (
        <div>
          <dt>Clusters</dt>
          <dd>{run.metrics.clusters}</dd>
        </div>
      )}
      {Object.entries(SCORES)
        .filter(([name]) => name in run.metrics)
        .map(([name, [title, meaning]]) => (
          <div title={meaning} data-score={name}>
            <dt>{title}</dt>
            <dd>
              {score(run.metrics[name])}
              {Math.abs(change(name)) >= 0.0005 && (
                <small class={change(name) > 0 ? "better" : "worse"}>
                  {change(name) > 0 ? "▲" : "▼"} {score(Math.abs(change(name)))}
                </small>
              )}
            </dd>
          </div>
        ))}
    </dl>
  );
}
