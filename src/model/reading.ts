import { SECOND } from './domain';
import { nodes, scaleOf, typeOf, type Expr, type Now } from './expression';
import { clockOf } from './plain';
import { semanticsOf, type Semantics } from './semantics';

/** What the meaning of a condition depends on, besides rows and inputs. */
export interface Setting {
  /** In milliseconds. */
  readonly now: bigint;
  readonly dialect?: Semantics;
}

/**
 * Some conditions can be read two ways, and a state must be right under both. The first reading
 * tells letter cases apart, computes exactly, and takes the clock as the state is loaded. The second
 * ignores case where a database may, computes decimals in floating point as SQLite does, and lets the
 * clock run on while the tests do.
 */
export interface Reading extends Setting {
  readonly second: boolean;
}

const CLOCK_DRIFT = 20n * SECOND;

export function timeOf(clock: Now, { now, second }: Reading): bigint {
  const drift = clock.type.kind === 'timestamp' ? CLOCK_DRIFT : 0n;
  return clockOf(clock.type, now) + clock.offset + (second ? clock.slack + drift : 0n);
}

export function usesFloats({ dialect }: Setting): boolean {
  return semanticsOf(dialect).computesInFloats;
}

/** Whether a database that has only floating point may round this node's result. */
export function mayRound(node: Expr): boolean {
  return node.kind === 'arithmetic' && (node.op === '/' || scaleOf(typeOf(node)) > 0);
}

/** Whether the two readings of this expression can differ. */
export function isAmbiguous(expr: Expr): boolean {
  return nodes(expr).some(
    (node) => node.kind === 'now' || (node.kind === 'like' && node.letterCase === 'either') || mayRound(node),
  );
}
