import type { Rejections } from '../rejections';

export const rejections: Rejections = {};
