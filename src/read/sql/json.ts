import type { Grammar } from '../../dialects/grammar';
import { and, call, or, text, typeOf, type Expr } from '../../model/expression';
import { parsePath, pathText, type JsonPath } from '../../model/json';
import { isMissing, literal, type Operand } from '../typing';
import { unsupported } from '../typing/errors';
import {
  arrayConstant,
  asDocument,
  containing,
  hasAllItems,
  hasAnyItem,
  holds,
  parseJson,
} from '../typing/json';
import { parseArray } from './casts';
import type { Definition } from './definitions';
import { isOperand, jsonAs, operandOf, textOf, valueOf, type JsonPart, type Term } from './term';

const NOT_CONSTANT = 'A JSON path that is not a constant';

function stepOf(term: Term): string | number {
  const isPosition = term.kind === 'literal' && term.form === 'number';
  if (isPosition && /^\d{1,4}$/.test(term.text)) return Number(term.text);
  const key = textOf(term);
  if (key === undefined) throw unsupported(isPosition ? `The JSON position ${term.text}` : NOT_CONSTANT);
  return key;
}

/** `$.a.b`, as MySQL and SQLite write a path. */
function dollarPath(term: Term | undefined): JsonPath {
  const written = term ? textOf(term) : '$';
  const path = written === undefined ? undefined : parsePath(written);
  if (path) return path;
  throw written === undefined
    ? unsupported(NOT_CONSTANT)
    : unsupported(`The JSON path '${written}'`, "Name keys and positions, as in '$.items[0].name'.");
}

function itemsIn(term: Term): readonly Term[] | undefined {
  const written = textOf(term);
  if (written === '{}') return [];
  return term.kind === 'list' ? term.items : written === undefined ? undefined : parseArray(written).items;
}

/** `'{a,0}'`, as PostgreSQL writes a path. */
function listedPath(steps: readonly Term[] | undefined): JsonPath {
  if (!steps) throw unsupported(NOT_CONSTANT);
  return steps.map(stepOf).map((step) => (/^\d{1,4}$/.test(String(step)) ? Number(step) : step));
}

function partOf(whole: Term, path: JsonPath, form: JsonPart['form'], grammar: Grammar): JsonPart {
  if (whole.kind === 'json' && whole.form !== 'text')
    return { ...whole, path: [...whole.path, ...path], form };
  return { kind: 'json', document: asDocument(operandOf(whole)), path, form, grammar };
}

function documentOf(term: Term): Expr {
  return term.kind === 'json' ? jsonAs(term, 'json') : asDocument(operandOf(term));
}

function has(whole: Term, path: JsonPath): Expr {
  return holds(call('json_has', [documentOf(whole), text(pathText(path))]));
}

/** PostgreSQL's `?` also finds a text among an array's items. */
function hasKey(whole: Term, key: Term): Expr {
  const name = String(stepOf(key));
  return or([has(whole, [name]), containing(documentOf(whole), arrayConstant([literal(name)]))]);
}

/** The items of `ARRAY[...]`, of a list parameter, or of an array's text that is not JSON too. */
function arrayItems(term: Term): Operand[] | undefined {
  const isArrayText = /^\{[^":]+\}$/.test(textOf(term) ?? '');
  return term.kind === 'list' || isArrayText ? itemsIn(term)?.map(operandOf) : undefined;
}

function contains(whole: Term, part: Term): Expr {
  const [wholeItems, items] = [arrayItems(whole), arrayItems(part)];
  const document = wholeItems ? arrayConstant(wholeItems) : documentOf(whole);
  return items ? hasAllItems(document, items) : containing(document, documentOf(part));
}

function overlaps(left: Term, right: Term): Expr {
  const [array, items] = arrayItems(right) ? [left, arrayItems(right)] : [right, arrayItems(left)];
  if (!items) throw unsupported('The operator && without a list on one side');
  return hasAnyItem(documentOf(array), items);
}

/** Undefined if the operator is not one of JSON or of arrays. */
export function jsonOperator(left: Term, op: string, right: Term, grammar: Grammar): Term | undefined {
  const isPostgres = grammar.notation.hasQuestionMarkOperator;
  const keys = (): Expr[] => listedPath(itemsIn(right)).map((key) => hasKey(left, literal(String(key))));
  switch (op) {
    case '->':
    case '->>': {
      const path = !isPostgres && textOf(right)?.startsWith('$') ? dollarPath(right) : [stepOf(right)];
      if (op === '->')
        return partOf(left, path, isPostgres || grammar.typesEachValue ? 'document' : 'value', grammar);
      return partOf(left, path, grammar.typesEachValue ? 'value' : 'text', grammar);
    }
    case '#>':
    case '#>>':
      return partOf(left, listedPath(itemsIn(right)), op === '#>' ? 'document' : 'text', grammar);
    case '@>':
      return contains(left, right);
    case '<@':
      return contains(right, left);
    case '&&':
      return overlaps(left, right);
    case '?':
      return hasKey(left, right);
    case '?|':
      return or(keys());
    case '?&':
      return and(keys());
    default:
      return undefined;
  }
}

/** A part of a document as the type of what it is compared with, and that as the database reads it there. */
export function jsonBeside(part: JsonPart, other: Term): [Term, Term] {
  if (part.form === 'document') {
    const value = other.kind === 'literal' ? parseJson(other) : {};
    if (typeof value === 'object')
      throw unsupported('Comparing JSON with JSON', 'Compare its values, or use @> or JSON_CONTAINS.');
    return jsonBeside({ ...part, form: 'value' }, literal(value));
  }
  const { kind } = isOperand(other) ? typeOf(valueOf(other)) : { kind: 'string' };
  // PostgreSQL compares the text, and takes a parameter for one.
  const staysText = part.form === 'text' && (part.grammar.refusesMismatches || kind === 'boolean');
  return [jsonAs(part, !staysText && (kind === 'number' || kind === 'boolean') ? kind : 'text'), other];
}

/** Whether the document has no value there, of any type. */
export function isJsonMissing(part: JsonPart): Expr {
  return isMissing(jsonAs(part, 'json'));
}

const extracting =
  (form: JsonPart['form']): Definition[1] =>
  (written) =>
    partOf(written.term(0), listedPath(written.terms.slice(1)), form, written.grammar);

export const JSON_DEFINITIONS: readonly Definition[] = [
  ['json_extract', ({ term, grammar }) => partOf(term(0), dollarPath(term(1)), 'value', grammar), 2],
  ['json_value', ({ term, grammar }) => partOf(term(0), dollarPath(term(1)), 'text', grammar), 2],
  ['json_unquote', ({ term, grammar }) => partOf(term(0), [], 'text', grammar), 1],
  ['json_extract_path jsonb_extract_path', extracting('document')],
  ['json_extract_path_text jsonb_extract_path_text', extracting('text')],
  [
    'json_array_length jsonb_array_length json_length cardinality',
    ({ term, terms, grammar }) =>
      jsonAs(partOf(term(0), dollarPath(terms[1]), 'document', grammar), 'length'),
  ],
  [
    'array_length',
    ({ term, grammar }) => {
      const length = jsonAs(partOf(term(0), [], 'document', grammar), 'length');
      const none: Expr = { kind: 'constant', value: null, type: typeOf(length) };
      const when: Expr = { kind: 'compare', op: '>', left: length, right: valueOf(literal(0)) };
      return { kind: 'case', when, chosen: length, otherwise: none };
    },
    2,
  ],
  [
    'json_contains',
    ({ term, terms, grammar }) =>
      contains(terms[2] ? partOf(term(0), dollarPath(terms[2]), 'document', grammar) : term(0), term(1)),
  ],
  [
    'json_contains_path',
    ({ term, terms }) =>
      (textOf(term(1))?.toLowerCase() === 'all' ? and : or)(
        terms.slice(2).map((path) => has(term(0), dollarPath(path))),
      ),
  ],
  ['jsonb_exists', ({ term }) => hasKey(term(0), term(1)), 2],
];
