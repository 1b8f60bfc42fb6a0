import { answer } from "../../../lib/answer.js";

export const runtime = "nodejs";
export const POST = answer;
