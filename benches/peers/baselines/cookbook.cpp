// The 26 tasks of the AtCoder Educational DP Contest, each as a contestant would write it.
// Each function has the name of its recipe in examples/cookbook, where the task is stated.
// Usage: cookbook LETTER < input
#include <bits/stdc++.h>
using namespace std;
using ll = long long;
const ll P = 1000000007, INF = 4e18;
#define FOR(i, n) for (int i = 0; i < (int)(n); i++)
template <class T = ll>
T in() {
    T x;
    cin >> x;
    return x;
}
template <class T = ll>
vector<T> row(int n) {
    vector<T> v(n);
    for (auto& x : v) cin >> x;
    return v;
}
vector<vector<ll>> square(int n) {
    vector<vector<ll>> a;
    FOR(i, n) a.push_back(row(n));
    return a;
}
ll power(ll a, ll e) {
    ll r = 1;
    for (; e; e /= 2, a = a * a % P)
        if (e & 1) r = r * a % P;
    return r;
}
// Reads a tree into lists of children, and returns its nodes with parents first.
vector<int> tree(int n, vector<vector<int>>& g) {
    g.resize(n);
    FOR(i, n - 1) {
        int x = in() - 1, y = in() - 1;
        g[x].push_back(y);
        g[y].push_back(x);
    }
    vector<int> order{0};
    FOR(i, n)
        for (int c : g[order[i]]) {
            g[c].erase(find(g[c].begin(), g[c].end(), order[i]));
            order.push_back(c);
        }
    return order;
}

void frog(int n, int k) {
    auto h = row<int>(n);
    vector<int> d(n, 2e9);
    d[0] = 0;
    FOR(i, n)
        for (int j = max(0, i - k); j < i; j++) d[i] = min(d[i], d[j] + abs(h[i] - h[j]));
    cout << d[n - 1];
}

void a_frog() { frog(in(), 2); }

void b_long_hops() {
    int n = in();
    frog(n, in());
}

void c_vacation() {
    int n = in();
    array<ll, 3> d{};
    FOR(i, n) {
        ll a = in(), b = in(), c = in();
        d = {a + max(d[1], d[2]), b + max(d[0], d[2]), c + max(d[0], d[1])};
    }
    cout << max({d[0], d[1], d[2]});
}

void d_knapsack() {
    int n = in(), c = in();
    vector<ll> d(c + 1);
    FOR(i, n) {
        ll w = in(), v = in();
        for (ll j = c; j >= w; j--) d[j] = max(d[j], d[j - w] + v);
    }
    cout << d[c];
}

void e_large_knapsack() {
    int n = in(), c = in(), top = 1000 * n;
    vector<ll> d(top + 1, INF);
    d[0] = 0;
    FOR(i, n) {
        ll w = in(), v = in();
        for (ll j = top; j >= v; j--) d[j] = min(d[j], d[j - v] + w);
    }
    while (d[top] > c) top--;
    cout << top;
}

void f_common_subsequence() {
    auto s = in<string>(), t = in<string>();
    int n = s.size(), m = t.size();
    vector d(n + 1, vector<int>(m + 1));
    FOR(i, n)
        FOR(j, m) d[i + 1][j + 1] = max({d[i][j] + (s[i] == t[j]), d[i][j + 1], d[i + 1][j]});
    string r;
    while (n && m)
        if (s[n - 1] == t[m - 1])
            r += s[--n], m--;
        else if (d[n][m] == d[n - 1][m])
            n--;
        else
            m--;
    cout << string(r.rbegin(), r.rend());
}

void g_longest_path() {
    int n = in(), m = in();
    vector<vector<int>> g(n);
    vector<int> d(n, -1);
    FOR(i, m) {
        int x = in() - 1;
        g[x].push_back(in() - 1);
    }
    auto f = [&](auto& f, int v) -> int {
        if (d[v] < 0) {
            d[v] = 0;
            for (int c : g[v]) d[v] = max(d[v], f(f, c) + 1);
        }
        return d[v];
    };
    int best = 0;
    FOR(v, n) best = max(best, f(f, v));
    cout << best;
}

void h_grid_paths() {
    int h = in(), w = in();
    vector<ll> d(w + 1);
    d[1] = 1;
    FOR(i, h) {
        auto s = in<string>();
        FOR(j, w) d[j + 1] = s[j] == '#' ? 0 : (d[j] + d[j + 1]) % P;
    }
    cout << d[w];
}

void i_coins() {
    int n = in();
    vector<double> d(n + 2);
    d[1] = 1;
    FOR(i, n) {
        double p = in<double>();
        for (int j = i + 2; j; j--) d[j] = d[j] * (1 - p) + d[j - 1] * p;
    }
    cout << accumulate(d.begin() + n / 2 + 2, d.end(), 0.0);
}

void j_sushi() {
    int n = in(), have[4] = {};
    FOR(i, n) have[in()]++;
    vector d(n + 2, vector<double>(n + 2));
    auto e = d;
    FOR(c, have[3] + 1) {
        swap(d, e);
        FOR(b, n - c + 1)
            FOR(a, n - c - b + 1)
                if (a + b + c)
                    d[b][a] =
                        (n + (a ? a * d[b][a - 1] : 0) + (b ? b * d[b - 1][a + 1] : 0) + c * e[b + 1][a]) / (a + b + c);
    }
    cout << d[have[2]][have[1]];
}

void k_stones() {
    int n = in(), k = in();
    auto a = row<int>(n);
    vector<char> wins(k + 1);
    FOR(i, k + 1)
        for (int x : a)
            if (x <= i) wins[i] |= !wins[i - x];
    cout << (wins[k] ? "First" : "Second");
}

void l_deque() {
    int n = in();
    auto a = row(n);
    vector d(n + 1, vector<ll>(n + 1));
    for (int i = n - 1; i >= 0; i--)
        for (int j = i + 1; j <= n; j++) d[i][j] = max(a[i] - d[i + 1][j], a[j - 1] - d[i][j - 1]);
    cout << d[0][n];
}

void m_candies() {
    int n = in(), k = in();
    vector<ll> d(k + 1), s(k + 2);
    d[0] = 1;
    FOR(i, n) {
        int a = in();
        FOR(j, k + 1) s[j + 1] = s[j] + d[j];
        FOR(j, k + 1) d[j] = (s[j + 1] - s[max(0, j - a)]) % P;
    }
    cout << d[k];
}

void n_slimes() {
    int n = in();
    vector<ll> s(n + 1);
    FOR(i, n) s[i + 1] = s[i] + in();
    vector d(n + 1, vector<ll>(n + 1));
    for (int i = n - 2; i >= 0; i--)
        for (int j = i + 2; j <= n; j++) {
            ll best = INF;
            for (int k = i + 1; k < j; k++) best = min(best, d[i][k] + d[k][j]);
            d[i][j] = best + s[j] - s[i];
        }
    cout << d[0][n];
}

void o_matching() {
    int n = in();
    auto a = square(n);
    vector<int> d(1 << n);
    d[0] = 1;
    for (int s = 1; s < 1 << n; s++) {
        ll sum = 0;
        auto& likes = a[__builtin_popcount(s) - 1];
        for (int t = s; t; t &= t - 1) sum += likes[__builtin_ctz(t)] * d[s ^ (t & -t)];
        d[s] = sum % P;
    }
    cout << d.back();
}

void p_independent_sets() {
    int n = in();
    vector<vector<int>> g;
    auto order = tree(n, g);
    vector<ll> white(n, 1), black(n, 1);
    for (int i = n; i--;) {
        int v = order[i];
        for (int c : g[v]) white[v] = white[v] * (white[c] + black[c]) % P, black[v] = black[v] * white[c] % P;
    }
    cout << (white[0] + black[0]) % P;
}

void q_flowers() {
    int n = in();
    auto h = row<int>(n);
    vector<ll> fenwick(n + 1);
    ll best = 0;
    for (int x : h) {
        ll v = 0;
        for (int j = x; j; j &= j - 1) v = max(v, fenwick[j]);
        best = max(best, v += in());
        for (int j = x; j <= n; j += j & -j) fenwick[j] = max(fenwick[j], v);
    }
    cout << best;
}

void r_walks() {
    int n = in();
    ll k = in();
    auto a = square(n);
    vector<vector<ll>> v{vector<ll>(n, 1)};
    auto times = [&](auto& x, auto& y) {
        vector z(x.size(), vector<ll>(n));
        FOR(i, x.size())
            FOR(l, n)
                FOR(j, n) z[i][j] = (z[i][j] + x[i][l] * y[l][j]) % P;
        return z;
    };
    for (; k; k /= 2, a = times(a, a))
        if (k & 1) v = times(v, a);
    cout << accumulate(v[0].begin(), v[0].end(), 0LL) % P;
}

void s_digit_sum() {
    auto k = in<string>();
    int m = in(), tight = 0;
    vector<ll> d(m);
    for (char c : k) {
        vector<ll> e(m);
        FOR(r, m)
            FOR(x, 10) e[(r + x) % m] += d[r];
        FOR(x, c - '0') e[(tight + x) % m]++;
        FOR(r, m) d[r] = e[r] % P;
        tight = (tight + c - '0') % m;
    }
    cout << (d[0] + !tight + P - 1) % P;
}

void t_permutations() {
    int n = in();
    vector<ll> d(n + 1), s(n + 2);
    d[0] = 1;
    int size = 1;
    for (char c : in<string>()) {
        FOR(j, size) s[j + 1] = s[j] + d[j];
        FOR(j, size + 1) d[j] = (c == '<' ? s[j] : s[size] - s[j]) % P;
        size++;
    }
    cout << accumulate(d.begin(), d.begin() + n, 0LL) % P;
}

void u_grouping() {
    int n = in();
    auto a = square(n);
    vector<ll> d(1 << n);
    for (int s = 1; s < 1 << n; s++) {
        FOR(i, n)
            FOR(j, i)
                if (s >> i & s >> j & 1) d[s] += a[i][j];
        for (int rest = s & (s - 1), t = rest; t; t = (t - 1) & rest) d[s] = max(d[s], d[t] + d[s ^ t]);
    }
    cout << d.back();
}

void v_subtrees() {
    int n = in();
    ll m = in();
    vector<vector<int>> g;
    auto order = tree(n, g);
    vector<ll> down(n, 1), up(n, 1);
    for (int i = n; i--;)
        for (int c : g[order[i]]) down[order[i]] = down[order[i]] * (down[c] + 1) % m;
    for (int v : order) {
        ll before = up[v], after = 1;
        for (int c : g[v]) up[c] = before, before = before * (down[c] + 1) % m;
        for (int i = g[v].size(); i--;) {
            int c = g[v][i];
            up[c] = (up[c] * after + 1) % m;
            after = after * (down[c] + 1) % m;
        }
    }
    FOR(v, n) cout << down[v] * up[v] % m << '\n';
}

void w_intervals() {
    int n = in(), m = in(), size = 1;
    while (size < n + 2) size *= 2;
    vector<vector<pair<int, ll>>> ending(n + 1);
    FOR(i, m) {
        int l = in(), r = in();
        ending[r].push_back({l, in()});
    }
    vector<ll> most(2 * size), added(2 * size);
    auto add = [&](auto& add, int v, int lo, int hi, int l, int r, ll x) -> void {
        if (r <= lo || hi <= l) return;
        if (l <= lo && hi <= r) {
            most[v] += x;
            added[v] += x;
            return;
        }
        add(add, 2 * v, lo, (lo + hi) / 2, l, r, x);
        add(add, 2 * v + 1, (lo + hi) / 2, hi, l, r, x);
        most[v] = max(most[2 * v], most[2 * v + 1]) + added[v];
    };
    for (int i = 1; i <= n; i++) {
        add(add, 1, 0, size, i, i + 1, most[1]);
        for (auto [l, a] : ending[i]) add(add, 1, 0, size, l, i + 1, a);
    }
    cout << most[1];
}

void x_tower() {
    int n = in();
    vector<array<ll, 3>> a(n);
    for (auto& [w, s, v] : a) cin >> w >> s >> v;
    sort(a.begin(), a.end(), [](auto& x, auto& y) { return x[0] + x[1] < y[0] + y[1]; });
    vector<ll> d(20001);
    for (auto [w, s, v] : a)
        for (ll j = s; j >= 0; j--) d[j + w] = max(d[j + w], d[j] + v);
    cout << *max_element(d.begin(), d.end());
}

void y_few_walls() {
    int h = in(), w = in(), n = in();
    vector<pair<int, int>> a(n);
    for (auto& [r, c] : a) cin >> r >> c;
    sort(a.begin(), a.end());
    a.push_back({h, w});
    vector<ll> f(h + w + 1, 1), g(h + w + 1), d(n + 1);
    FOR(i, h + w) f[i + 1] = f[i] * (i + 1) % P;
    g[h + w] = power(f[h + w], P - 2);
    for (int i = h + w; i; i--) g[i - 1] = g[i] * i % P;
    auto paths = [&](int r, int c) { return c < 0 ? 0 : f[r + c] * g[r] % P * g[c] % P; };
    FOR(i, n + 1) {
        auto [r, c] = a[i];
        d[i] = paths(r - 1, c - 1);
        FOR(j, i) d[i] = (d[i] + (P - d[j]) * paths(r - a[j].first, c - a[j].second)) % P;
    }
    cout << d[n];
}

void z_squared_hops() {
    int n = in();
    ll c = in(), d = 0;
    deque<pair<ll, ll>> hull;
    FOR(i, n) {
        ll h = in();
        auto at = [&](int k) { return hull[k].first * h + hull[k].second; };
        while (hull.size() > 1 && at(1) <= at(0)) hull.pop_front();
        if (i) d = at(0) + h * h + c;
        ll m = -2 * h, b = d + h * h;
        for (int k; (k = hull.size()) > 1; hull.pop_back()) {
            auto [m1, b1] = hull[k - 2];
            auto [m2, b2] = hull[k - 1];
            if ((__int128)(b2 - b1) * (m2 - m) < (__int128)(b - b2) * (m1 - m2)) break;
        }
        hull.push_back({m, b});
    }
    cout << d;
}

int main(int, char** argv) {
    ios::sync_with_stdio(false);
    cout << setprecision(15);
    void (*tasks[])() = {a_frog,           b_long_hops,
                         c_vacation,       d_knapsack,
                         e_large_knapsack, f_common_subsequence,
                         g_longest_path,   h_grid_paths,
                         i_coins,          j_sushi,
                         k_stones,         l_deque,
                         m_candies,        n_slimes,
                         o_matching,       p_independent_sets,
                         q_flowers,        r_walks,
                         s_digit_sum,      t_permutations,
                         u_grouping,       v_subtrees,
                         w_intervals,      x_tower,
                         y_few_walls,      z_squared_hops};
    tasks[argv[1][0] - 'A']();
    cout << '\n';
}
