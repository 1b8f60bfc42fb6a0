import { answer } from "../../../lib/answer.js";

export const runtime = "edge";
export const POST = answer;
