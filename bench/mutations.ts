import ts from 'typescript';

export const FAULTS = ['strictness', 'off by one', 'dropped condition'] as const;

/** A source file with one fault in it. */
export interface Mutation {
  readonly fault: (typeof FAULTS)[number];
  readonly line: number;
  readonly change: string;
  readonly source: string;
}

/** Replaces `from` with `to` inside one node. */
interface Edit {
  readonly fault: Mutation['fault'];
  readonly start: number;
  readonly from: string;
  readonly to: string;
}

const ORDER = /^[<>]=?$/;
const FIND_OPERATOR = /^(Less|More)Than(OrEqual)?$/;
const FINDER = /^(find|count|exists)/;
const SQL_ARGUMENT: Readonly<Record<string, number>> = { where: 0, andWhere: 0, innerJoin: 2, leftJoin: 2 };

function edit(fault: Edit['fault'], node: ts.Node, to: string): Edit {
  return { fault, start: node.getStart(), from: node.getText(), to };
}

function descendants(node: ts.Node): ts.Node[] {
  return [node, ...node.getChildren().flatMap(descendants)];
}

function otherStrictness(operator: string): string {
  return operator.endsWith('=') ? operator.slice(0, -1) : `${operator}=`;
}

/** Moves each number in a bound, and a bound that is a named constant. */
function offByOne(bound: ts.Node): Edit[] {
  return descendants(bound)
    .filter((node) => ts.isNumericLiteral(node) || (ts.isIdentifier(node) && /^[A-Z_]+$/.test(node.text)))
    .flatMap((node) => ['-', '+'].map((sign) => edit('off by one', node, `${node.getText()} ${sign} 1`)));
}

function inSql(sql: ts.StringLiteral): Edit[] {
  const matching = (pattern: RegExp, fault: Edit['fault'], to: (from: string) => string): Edit[] =>
    [...sql.getText().matchAll(pattern)].map(({ 0: from, index }) => ({
      fault,
      start: sql.getStart() + index,
      from,
      to: to(from),
    }));
  return [
    edit('dropped condition', sql, "'1 = 1'"),
    ...matching(/(?<= )[<>]=?(?= )/g, 'strictness', otherStrictness),
    ...matching(/(?<=IN \([^)]*)'\w+'/g, 'dropped condition', () => 'NULL'),
  ];
}

function inFindOptions(options: ts.Node): Edit[] {
  if (ts.isIdentifier(options))
    return descendants(options.getSourceFile())
      .filter(ts.isVariableDeclaration)
      .flatMap(({ name, initializer }) =>
        initializer && name.getText() === options.text ? inFindOptions(initializer) : [],
      );
  if (!ts.isObjectLiteralExpression(options)) return [];
  return options.properties.flatMap((property) =>
    ts.isPropertyAssignment(property) && property.name.getText() === 'where'
      ? inFindOptions(property.initializer)
      : [edit('dropped condition', property, '...{}')],
  );
}

function inCall({ expression: callee, arguments: given }: ts.CallExpression): Edit[] {
  if (ts.isIdentifier(callee) && FIND_OPERATOR.test(callee.text)) {
    const other = callee.text.endsWith('OrEqual')
      ? callee.text.replace('OrEqual', '')
      : `${callee.text}OrEqual`;
    return [edit('strictness', callee, `require('typeorm').${other}`), ...given.flatMap(offByOne)];
  }
  if (!ts.isPropertyAccessExpression(callee)) return [];
  if (FINDER.test(callee.name.text)) return given.flatMap(inFindOptions);
  const sql = given[SQL_ARGUMENT[callee.name.text] ?? -1];
  return sql && ts.isStringLiteral(sql) ? inSql(sql) : [];
}

function editsAt(node: ts.Node): Edit[] {
  if (ts.isCallExpression(node)) return inCall(node);
  if (!ts.isBinaryExpression(node) || !ORDER.test(node.operatorToken.getText())) return [];
  const { operatorToken, right } = node;
  return [edit('strictness', operatorToken, otherStrictness(operatorToken.getText())), ...offByOne(right)];
}

/** Every fault of the three kinds that the file's queries and comparisons have a place for. */
export function mutationsOf(text: string): Mutation[] {
  const file = ts.createSourceFile('service.ts', text, ts.ScriptTarget.Latest, true);
  return descendants(file)
    .flatMap(editsAt)
    .sort((a, b) => a.start - b.start)
    .map(({ fault, start, from, to }) => ({
      fault,
      line: file.getLineAndCharacterOfPosition(start).line + 1,
      change: to === '...{}' ? `without ${from}` : `${from} to ${to.replace("require('typeorm').", '')}`,
      source: text.slice(0, start) + to + text.slice(start + from.length),
    }));
}
