import { expect } from 'chai';
import { didYouMean, findName } from '../../src/read/suggest';

describe('didYouMean', () => {
  it('offers the nearest name, whatever its letter case and underscores', () => {
    expect(didYouMean('section_id', ['id', 'section', 'sectionId'])).to.equal('Did you mean "sectionId"?');
    expect(didYouMean('balnace', ['id', 'balance'])).to.equal('Did you mean "balance"?');
  });

  it('offers nothing when no name is near', () => {
    expect(didYouMean('colour', ['id', 'balance', 'holder'])).to.equal(undefined);
    expect(didYouMean('x', ['y'])).to.equal(undefined);
  });
});

describe('findName', () => {
  const known = new Map(['userId', 'userid', 'Name'].map((name) => [name, true]));

  it('prefers the exact spelling, and never picks between two others', () => {
    expect(['userid', 'NAME', 'USERID'].map((name) => findName(name, known))).to.deep.equal([
      'userid',
      'Name',
      undefined,
    ]);
  });
});
