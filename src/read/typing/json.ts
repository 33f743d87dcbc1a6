import { isBytes } from '../../model/bytes';
import type { Plain } from '../../model/domain';
import { and, BOOLEAN, call, compare, or, typeOf, type Expr } from '../../model/expression';
import { mistake, unsupported } from './errors';
import { describe, expression, familyOf, type Literal, type Operand } from './operand';

export function documentConstant(document: Plain): Expr {
  return { kind: 'constant', value: JSON.stringify(document), type: { kind: 'opaque' } };
}

export function isDocument(operand: Operand): operand is Expr & { readonly isDocument?: true } {
  return operand.kind !== 'literal' && typeOf(operand).kind === 'opaque' && !isBytes(typeOf(operand));
}

export function parseJson(written: Literal): Plain {
  try {
    return JSON.parse(written.text) as Plain;
  } catch {
    throw mistake(`${describe(written)} is not JSON`);
  }
}

/** A JSON or array column, or JSON that is written as a string. */
export function asDocument(operand: Operand): Expr {
  if (isDocument(operand)) return operand;
  if (operand.kind !== 'literal')
    throw unsupported(
      `Reading ${describe(operand)} as JSON or as an array`,
      'Use a column of such a type, or a constant.',
    );
  return documentConstant(parseJson(operand));
}

export function holds(test: Expr): Expr {
  return compare(test, '=', { kind: 'constant', value: 1n, type: BOOLEAN });
}

/** An array at the top also contains each of its items that is no object. */
export function containing(whole: Expr, part: Expr): Expr {
  const test = holds(call('json_contains', [whole, part]));
  const value =
    part.kind === 'constant' && typeof part.value === 'string' ? (JSON.parse(part.value) as Plain) : {};
  return typeof value === 'object' ? test : or([containing(whole, documentConstant([value])), test]);
}

function plainOf(item: Operand): Plain {
  if (item.kind !== 'literal') throw unsupported(`An array with ${describe(item)} in it, in this position,`);
  if (item.form === 'null') throw unsupported('An array with NULL in it');
  return item.form === 'number' ? Number(item.text) : item.form === 'boolean' ? item.text === '1' : item.text;
}

export function arrayConstant(items: readonly Operand[]): Expr {
  return documentConstant(items.map(plainOf));
}

export function hasItem(array: Expr, item: Operand): Expr {
  if (item.kind === 'literal') return containing(array, arrayConstant([item]));
  if (familyOf(item) !== 'text' && typeOf(item).kind !== 'number')
    throw unsupported(`Looking for ${describe(item)} in an array`);
  return containing(array, call('json_list', [expression(item)]));
}

export function hasAllItems(array: Expr, items: readonly Operand[]): Expr {
  const isConstant = items.every(({ kind }) => kind === 'literal');
  return isConstant
    ? containing(array, arrayConstant(items))
    : and(items.map((item) => hasItem(array, item)));
}

export function hasAnyItem(array: Expr, items: readonly Operand[]): Expr {
  return or(items.map((item) => hasItem(array, item)));
}
