import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { globSync } from 'tinyglobby';
import ts from 'typescript';
import { DIALECTS } from '../src/dialects';
import { CHECKOUT } from './support/project';

const NAMES = new Set<string>(Object.values(DIALECTS).flatMap(({ name, drivers }) => [name, ...drivers]));

const MAY_NAME_THEM = [
  'src/dialects/**',
  // What differs between TypeORM's drivers of one dialect.
  'src/typeorm/**',
  // Data: the names that a plan may store, and the driver packages that `init` knows.
  'src/project/plan-format.ts',
  'src/project/init/data-source.ts',
];

function isName(node: ts.Node) {
  if (ts.isStringLiteralLike(node)) return NAMES.has(node.text) && !ts.isLiteralTypeNode(node.parent);
  if (ts.isRegularExpressionLiteral(node)) return node.text.split(/\W+/).some((word) => NAMES.has(word));
  return ts.isIdentifier(node) && NAMES.has(node.text);
}

/** The lines on which code, as opposed to a type, a comment or a message, names a dialect or a driver. */
function linesWithNames(text: string) {
  const source = ts.createSourceFile('file.ts', text, ts.ScriptTarget.Latest, true);
  const lines = new Set<number>();
  const visit = (node: ts.Node) => {
    if (isName(node)) lines.add(source.getLineAndCharacterOfPosition(node.getStart()).line + 1);
    node.forEachChild(visit);
  };
  visit(source);
  return [...lines];
}

describe("a dialect's or a driver's name", () => {
  it('is found in tests and tables, and not in types or messages', () => {
    const code = [
      "dialect.name === 'mysql';",
      "['sqljs'].includes(type);",
      'const table = { postgres: 1 };',
      '/^mariadb/.test(type);',
      "type Name = 'mysql'; // 'mysql'",
      "say('Install mysql.');",
    ];
    expect(linesWithNames(code.join('\n'))).to.deep.equal([1, 2, 3, 4]);
  });

  it('is not used by code outside src/dialects/, which asks the dialect for a trait instead', () => {
    const files = globSync('{src,decorators}/**/*.{ts,mts}', { cwd: CHECKOUT, ignore: MAY_NAME_THEM });
    const places = files.flatMap((file) =>
      linesWithNames(readFileSync(join(CHECKOUT, file), 'utf8')).map((line) => `${file}:${line}`),
    );
    expect(files).to.include('src/index.ts');
    expect(places).to.deep.equal([]);
  });
});
