// Shortest path through (step, resting foot), by Dijkstra's algorithm.
import java.io.*;
import java.util.*;

public class Dance {
    static final int[][] COST = {{0, 2, 2, 2, 2}, {0, 1, 3, 4, 3}, {0, 3, 1, 3, 4}, {0, 4, 3, 1, 3}, {0, 3, 4, 3, 1}};

    public static void main(String[] args) throws IOException {
        StreamTokenizer in = new StreamTokenizer(new BufferedReader(new InputStreamReader(System.in)));
        int[] pad = new int[100_002];
        int n = 0;
        while (in.nextToken() != StreamTokenizer.TT_EOF && in.nval != 0) pad[++n] = (int) in.nval;

        boolean[][] done = new boolean[n + 1][5];
        PriorityQueue<int[]> queue = new PriorityQueue<>((a, b) -> a[0] - b[0]);
        queue.add(new int[] {0, 0, 0});
        while (queue.peek()[1] < n) {
            int[] top = queue.poll();
            int total = top[0], i = top[1], resting = top[2], to = pad[i + 1];
            if (done[i][resting]) continue;
            done[i][resting] = true;
            if (resting != to) queue.add(new int[] {total + COST[pad[i]][to], i + 1, resting});
            if (pad[i] != to) queue.add(new int[] {total + COST[resting][to], i + 1, pad[i]});
        }
        System.out.println(queue.peek()[0]);
    }
}
