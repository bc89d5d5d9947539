package redirect

import (
	"context"
	"net/http"

	"linkfold/internal/account"
	"linkfold/internal/fault"
)

// identify returns the user whose session a request brings, or the zero Actor for a stranger. Only a staff-only link
// and a miss ask for it, so that no other visit pays for a session.
func (h *Handler) identify(r *http.Request) (account.Actor, error) {
	cookie, _ := r.Cookie(h.SessionCookie) // Its only error is that there is none.
	if cookie == nil {
		return account.Actor{}, nil
	}
	client, limited := h.limitKey(r)
	if limited && h.badSessions.Exhausted(client) && !h.Accounts.HasSeen(cookie.Value) {
		return account.Actor{}, nil
	}
	actor, err := h.Accounts.Recognize(context.WithoutCancel(r.Context()), cookie.Value)
	if !fault.Is(err, fault.Unauthenticated) {
		return actor, err
	}
	if limited {
		h.badSessions.Take(client, 1)
	}
	return account.Actor{}, nil
}

func isSignedIn(actor account.Actor) bool { return actor.User.ID != 0 }
