import { BYTES, isBytes } from './bytes';
import type { Domain, Field, ValueType } from './domain';
import { children, nodes, type ColumnRef, type Compare, type Expr, type InputRef } from './expression';
import { memo } from './memo';

export type Reference = ColumnRef | InputRef;

/** A condition `column = value`, whichever side the column is on. */
export interface Equality {
  readonly atom: Compare;
  readonly column: ColumnRef;
  readonly value: Expr;
}

function valueType(domain: Domain): ValueType {
  if (domain.kind === 'number') {
    const { min: _min, max: _max, ...type } = domain;
    return type;
  }
  if (domain.kind === 'string') {
    const { minLength: _min, maxLength: _max, ...type } = domain;
    return type;
  }
  return isBytes(domain) ? BYTES : { kind: domain.kind };
}

export function columnRef(alias: string, { name, domain }: Field): ColumnRef {
  return { kind: 'column', alias, column: name, type: valueType(domain) };
}

export function inputRef({ name, domain }: Field): InputRef {
  return { kind: 'input', name, type: valueType(domain) };
}

export function isReference(node: Expr): node is Reference {
  return node.kind === 'column' || node.kind === 'input';
}

/** Whether the expression reads no column and no input. */
export function isClosed(expr: Expr): boolean {
  return !isReference(expr) && children(expr).every(isClosed);
}

/** The columns and inputs that the expression reads, each once. */
export const referencesIn: (expr: Expr) => readonly Reference[] = memo((expr) => {
  const nameOf = (node: Reference): string =>
    node.kind === 'input' ? node.name : `${node.alias}\0${node.column}`;
  const all = nodes(expr).filter(isReference);
  return [...new Map(all.map((node) => [nameOf(node), node])).values()];
});

/** The equalities among the conditions. One between two columns comes twice, once for each. */
export function equalitiesIn(conditions: readonly Expr[]): Equality[] {
  const found: Equality[] = [];
  for (const atom of conditions) {
    if (atom.kind !== 'compare' || atom.op !== '=') continue;
    if (atom.left.kind === 'column') found.push({ atom, column: atom.left, value: atom.right });
    if (atom.right.kind === 'column') found.push({ atom, column: atom.right, value: atom.left });
  }
  return found;
}
