import { input, select } from "../fields.js";
import { gamePanel } from "../game-panel.js";

export const game = {
  title: "Game tree",
  strategies: {
    minimax: {
      name: "Minimax",
      chooses:
        "Goes depth-first to every leaf. MAX's positions take the highest value below them, and MIN's the lowest.",
      promise: "Finds the best move against the best reply.",
    },
    alphabeta: {
      name: "Alpha-beta",
      chooses:
        "Is minimax, but leaves a position as soon as it is no better for a player than a choice that the player already has.",
      promise: "Finds the same move, from fewer leaves.",
    },
  },
  defaults: { algorithm: "alphabeta", leaves: "3,12,8,2,4,6,14,5,2", branching: "3" },
  tries: {
    "What the cuts save": { algorithm: "minimax", versus: "alphabeta" },
    "The best replies first: more cuts": { leaves: "3,12,8,2,4,6,2,5,14" },
    "The worst moves first: no cuts": { leaves: "14,5,2,6,4,3,12,8,7" },
    "A deeper tree": { leaves: "6,9,4,8,7,9,2,5,3,1,5,8,9,7,4,6", branching: 2 },
  },

  fields: (state) => [
    input("Leaves", "leaves", state.leaves),
    select("Moves", "branching", state.branching, { 2: "2", 3: "3", 4: "4", 5: "5" }),
  ],

  open: ({ leaves, branching }) => ({
    panel: (strategy) => gamePanel({ leaves, branching, algorithm: strategy.key }),
    about: () => [
      {
        "The problem":
          "Two players move in turn. A leaf's number is what MAX gains and MIN loses. MAX moves first, and must allow for MIN's best reply.",
        "α and β":
          "α is the most that MAX is sure of by the choices on the path so far, and β the least that MIN can hold MAX to. Once α ≥ β, one of them would never let the game come here, and the other moves are cut. The sooner good moves are tried, the more is cut.",
      },
    ],
  }),
};
