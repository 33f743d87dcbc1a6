export type Child = Node | string | false | undefined | readonly Child[];

function append(parent: Element, child: Child): void {
  if (typeof child === 'string' || child instanceof Node) parent.append(child);
  else if (child) for (const each of child) append(parent, each);
}

/** Makes an element. Strings become text nodes, so nothing is ever parsed as HTML. */
export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  classes: string,
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const made = document.createElement(tag);
  if (classes) made.className = classes;
  append(made, children);
  return made;
}

export function fill(parent: Element, ...children: Child[]): void {
  parent.replaceChildren();
  append(parent, children);
}

export function section(title: string, ...children: Child[]): HTMLElement {
  return element('section', '', element('h2', '', title), children);
}

export function chip(text: string, tone = ''): HTMLElement {
  return element('span', `chip ${tone}`, text);
}

export function figure(count: number): string {
  return count.toLocaleString('en');
}

export function counted(count: number, noun: string): string {
  return `${figure(count)} ${noun}${count === 1 ? '' : 's'}`;
}
