import { execFileSync } from 'node:child_process';
import { expect } from 'chai';
import fc from 'fast-check';
import { shellWord, withNote } from '../../src/testing/failure';

describe('shellWord', () => {
  it('gives the shell the very same text', () => {
    const texts = ['', 'it\'s $HOME `id` \\ "é" *\n!', ...fc.sample(fc.string(), { seed: 1, numRuns: 200 })];
    const words = texts.map((text) => shellWord(text, 'linux')).join(' ');
    const printed = execFileSync('sh', ['-c', `printf '%s\\0' ${words}`], { encoding: 'utf8' });
    expect(printed.split('\0').slice(0, -1)).to.deep.equal(texts);
  });

  it('uses double quotes on Windows', () => {
    expect(shellWord('say "hi" \\', 'win32')).to.equal('"say ""hi"" \\\\"');
  });
});

describe('withNote', () => {
  it('keeps the error, and puts the note after its message', () => {
    const error = new RangeError('too far');
    expect(withNote(error, 'note', 'message')).to.equal(error);
    expect(error.stack).to.match(/^RangeError: too far\n\nnote\n\n +at /);
  });

  it('makes an error of anything else that was thrown', () => {
    expect(withNote(7, 'note', 'stack')).to.have.property('message', 'The test threw 7\n\nnote\n');
  });
});
