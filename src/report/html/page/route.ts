import { element, type Child } from './dom';

/** What is selected lives in the address, so that links, Back and bookmarks work. */
export type Kind = 'overview' | 'state' | 'case' | 'flow';

export function addressOf(kind: Kind, name: string | number = ''): string {
  return kind === 'overview' ? '#' : `#${new URLSearchParams({ [kind]: String(name) })}`;
}

export function selected(kind: Kind): string | null {
  return new URLSearchParams(location.hash.slice(1)).get(kind);
}

export function link(
  kind: Kind,
  name: string | number,
  classes: string,
  ...children: Child[]
): HTMLAnchorElement {
  const made = element('a', classes, children);
  made.setAttribute('href', addressOf(kind, name));
  return made;
}
