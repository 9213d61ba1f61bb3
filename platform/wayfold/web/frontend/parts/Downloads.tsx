/** Saving a result as a file. */
import type { ComponentChildren } from "preact";
import { withQuery } from "../api/requests";

const FORMATS = { csv: "CSV", gpkg: "GeoPackage" };

export function save(contents: Blob, name: string): void {
  const href = URL.createObjectURL(contents);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  URL.revokeObjectURL(href);
}

/** `from` is the route that takes a `format`. `children` are further links. */
export const Downloads = ({ from, children }: { from: string | null; children?: ComponentChildren }) => (
  <span class="row quiet downloads">
    Download
    {from &&
      Object.entries(FORMATS).map(([format, title]) => (
        <a class="button" href={withQuery(`/api${from}`, { format })}>
          {title}
        </a>
      ))}
    {children}
  </span>
);
