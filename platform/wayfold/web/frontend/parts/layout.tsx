/** How a page is divided. */
import type { ComponentChildren, JSX } from "preact";
import { useParameter } from "../address";

interface LayoutProps {
  left?: ComponentChildren;
  right?: ComponentChildren;
  /** Of the left and the right column, in CSS. */
  leftWidth?: string;
  rightWidth?: string;
  /** Whether what it shows is being replaced. */
  busy?: boolean;
  /** The middle column, which takes the width that is left. */
  children: ComponentChildren;
}

/** Up to three columns that fill the screen. In each, a map or a panel of the class `fills` takes the spare height. */
export const Layout = ({
  left,
  right,
  leftWidth = "250px",
  rightWidth = "335px",
  busy,
  children,
}: LayoutProps) => (
  <div class="layout" aria-busy={busy}>
    {left && <aside style={{ "--width": leftWidth }}>{left}</aside>}
    <div class="middle">{children}</div>
    {right && <aside style={{ "--width": rightWidth }}>{right}</aside>}
  </div>
);

interface PanelProps {
  title: ComponentChildren;
  /** What stands beside the title. */
  tools?: ComponentChildren;
  /** The title's tooltip. */
  hint?: string;
  label?: string;
  class?: string;
  children?: ComponentChildren;
}

export const Panel = ({ title, tools, hint, label, children, ...props }: PanelProps) => (
  <section class={`panel ${props.class ?? ""}`} aria-label={label}>
    <header>
      <h2 title={hint}>{title}</h2>
      {tools}
    </header>
    {children}
  </section>
);

interface HeadingProps {
  title: ComponentChildren;
  /** A line under the title. */
  about?: ComponentChildren;
  children?: ComponentChildren;
}

export const Heading = ({ title, about, children }: HeadingProps) => (
  <header class="page-heading">
    <div>
      <h1>{title}</h1>
      {about && <p class="quiet">{about}</p>}
    </div>
    {children}
  </header>
);

/** One of several views, by its name in the address. `children` stand at the end of the row of tabs. */
export function Tabs({
  views,
  children,
}: {
  views: Record<string, JSX.Element>;
  children?: ComponentChildren;
}) {
  const [asked, setTab] = useParameter("tab");
  const names = Object.keys(views);
  const shown = names.find((name) => name === asked) ?? names[0];
  return (
    <>
      <div class="tabs row">
        <div role="tablist">
          {names.map((name, i) => (
            <button role="tab" aria-selected={name === shown} onClick={() => setTab(i ? name : null)}>
              {name}
            </button>
          ))}
        </div>
        {children}
      </div>
      {views[shown]}
    </>
  );
}
