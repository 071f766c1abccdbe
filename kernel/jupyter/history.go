package jupyter

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// historySession numbers this run of the kernel. History is not kept between runs.
const historySession = 1

type historyEntry struct {
	count  int
	code   string
	result *string
}

type historyRequest struct {
	Access      string `json:"hist_access_type"`
	Output      bool
	Session     int
	Start, Stop int
	N           *int
	Pattern     string
	Unique      bool
}

func (s *server) answerHistory(r request) (content, error) {
	h := historyRequest{Pattern: "*"}
	if err := json.Unmarshal(r.Content, &h); err != nil {
		return nil, err
	}
	entries, err := h.choose(s.history)
	lines := []any{}
	for _, e := range entries {
		if h.Output {
			lines = append(lines, []any{historySession, e.count, []any{e.code, e.result}})
		} else {
			lines = append(lines, []any{historySession, e.count, e.code})
		}
	}
	return content{"history": lines}, err
}

func (h historyRequest) choose(all []historyEntry) ([]historyEntry, error) {
	var wanted func(historyEntry) bool
	switch h.Access {
	case "tail":
		wanted = func(historyEntry) bool { return true }
	case "range":
		wanted = func(e historyEntry) bool {
			return (h.Session == 0 || h.Session == historySession) && e.count >= h.Start && (h.Stop == 0 || e.count < h.Stop)
		}
	case "search":
		glob, err := regexp.Compile("(?s)^" + strings.NewReplacer(`\*`, ".*", `\?`, ".").Replace(regexp.QuoteMeta(h.Pattern)) + "$")
		if err != nil {
			return nil, err
		}
		wanted = func(e historyEntry) bool { return glob.MatchString(e.code) }
	default:
		return nil, fmt.Errorf("unknown hist_access_type %q", h.Access)
	}
	var chosen []historyEntry
	seen := map[string]bool{}
	for _, e := range slices.Backward(all) {
		if h.N != nil && h.Access != "range" && len(chosen) >= *h.N {
			break
		}
		if wanted(e) && !seen[e.code] {
			chosen, seen[e.code] = append(chosen, e), h.Unique
		}
	}
	slices.Reverse(chosen)
	return chosen, nil
}
