import type { FindOperator } from 'typeorm';
import type { Plain } from '../../../model/domain';
import { and, call, text, typeOf, type Expr } from '../../../model/expression';
import { pathText, type JsonPath } from '../../../model/json';
import { comparison, expression, mistake, type Operand } from '../../typing';
import { unsupported } from '../../typing/errors';
import {
  arrayConstant,
  asDocument,
  containing,
  documentConstant,
  hasAllItems,
  hasAnyItem,
} from '../../typing/json';
import { describe, operatorName } from '../describe';
import { isPlainObject, partsOf, Unknown } from '../written';
import { jsonPathAs, narrowTo, unencoded, type Context } from './context';
import { plainOperand } from './terms';

const PASSING = 'Looking for';

/** What is known in advance is one test. Each symbol is compared with the value at its path. */
function containsJson(context: Context, document: Expr, part: unknown, path: JsonPath): Expr {
  const here = call('json_value', [document, text(pathText(path)), text('json'), text('null')]);
  const whole = path.length > 0 ? here : document;
  if (!partsOf(part).some((each) => each instanceof Unknown)) {
    const constant = documentConstant(JSON.parse(JSON.stringify(part)) as Plain);
    if (path.length === 0) return containing(document, constant);
    return containsJson(
      context,
      document,
      path.reduceRight((inner, key) => ({ [key]: inner }), part),
      [],
    );
  }
  if (isPlainObject(part))
    return and(
      Object.entries(part).map(([key, inner]) => containsJson(context, document, inner, [...path, key])),
    );
  if (Array.isArray(part))
    return hasAllItems(
      whole,
      part.map((item) => plainOperand(context, item, PASSING)),
    );
  const value = plainOperand(context, part, PASSING);
  return comparison(jsonPathAs(here, typeOf(expression(value)).kind), '=', value, context.grammar);
}

/** `JsonContains`, `ArrayContains`, `ArrayContainedBy` or `ArrayOverlap`. */
export function containmentOf(context: Context, subject: Operand, operator: FindOperator<unknown>): Expr {
  const { type, value } = operator;
  const document = asDocument(unencoded(context, subject, 'Looking inside'));
  if (type === 'jsonContains') return containsJson(context, document, value, []);
  if (!Array.isArray(value))
    throw mistake(`${operatorName(operator)} takes an array, and is given ${describe(value)}`);
  const { domain } = context.origins.get(subject)?.field ?? {};
  const element = domain?.kind === 'opaque' ? domain.element : undefined;
  if (
    element &&
    element.domain.kind !== 'string' &&
    !(element.domain.kind === 'number' && element.domain.scale === 0)
  )
    throw unsupported(`${operatorName(operator)} on an array of anything but texts and integers`);
  const items = value.map((item) =>
    narrowTo(context, plainOperand(context, item, PASSING), element && { field: element }),
  );
  if (type === 'arrayContains') return hasAllItems(document, items);
  return type === 'arrayOverlap' ? hasAnyItem(document, items) : containing(arrayConstant(items), document);
}
