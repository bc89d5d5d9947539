package store

import (
	"context"
	"time"

	"linkfold/internal/account"
	"linkfold/internal/link"
	"linkfold/internal/reportlink"
)

// anyDomain is stored for a report that is not kept to one domain.
const anyDomain = -1

type reportLinkRow struct {
	ID               string    `db:"id"`
	Hash             []byte    `db:"hash"`
	MakerID          int64     `db:"maker_id"`
	Name             string    `db:"name"`
	LinkDomainID     int32     `db:"link_domain_id"`
	LinkCode         string    `db:"link_code"`
	LinkFirstVersion int       `db:"link_first_version"`
	OwnerID          int64     `db:"owner_id"`
	Tag              string    `db:"tag"`
	DomainID         int32     `db:"domain_id"`
	TimeZone         string    `db:"time_zone"`
	CreatedAt        time.Time `db:"created_at"`
	ExpiresAt        time.Time `db:"expires_at"`
}

func (s *Store) reportLinks(ctx context.Context, condition string, args ...any) ([]reportlink.ReportLink, error) {
	rows, err := selectRows[reportLinkRow](ctx, s.reader, "report_links WHERE "+condition, args...)
	if err != nil {
		return nil, err
	}
	var userIDs []int64
	for _, row := range rows {
		userIDs = append(userIDs, row.MakerID, row.OwnerID)
	}
	users, err := s.UsersByID(ctx, userIDs)
	if err != nil {
		return nil, err
	}
	return convert(rows, func(row reportLinkRow) reportlink.ReportLink {
		subject := reportlink.Subject{
			LinkKey: link.Key{DomainID: row.LinkDomainID, Code: row.LinkCode}, FirstVersion: row.LinkFirstVersion,
			Owner: users[row.OwnerID], Tag: row.Tag,
		}
		// Should the user's row be missing, the report must not widen to everyone.
		subject.Owner.ID = row.OwnerID
		if row.DomainID != anyDomain {
			subject.DomainID = &row.DomainID
		}
		return reportlink.ReportLink{
			ID: row.ID, Name: row.Name, Maker: users[row.MakerID], Subject: subject,
			TimeZone: row.TimeZone, CreatedAt: row.CreatedAt, ExpiresAt: row.ExpiresAt,
		}
	}), nil
}

// ReportLinks implements reportlink.Store.
func (s *Store) ReportLinks(ctx context.Context, makerID int64) ([]reportlink.ReportLink, error) {
	return s.reportLinks(ctx, "maker_id = ? OR 0 = ? ORDER BY created_at DESC, id", makerID, makerID)
}

// ReportLinkByHash implements reportlink.Store.
func (s *Store) ReportLinkByHash(ctx context.Context, hash account.Hash) (*reportlink.ReportLink, error) {
	return first(s.reportLinks(ctx, "hash = ?", hash[:]))
}

// AddReportLink implements reportlink.Store.
func (s *Store) AddReportLink(ctx context.Context, r reportlink.ReportLink, hash account.Hash) error {
	row := reportLinkRow{
		ID: r.ID, Hash: hash[:], MakerID: r.Maker.ID, Name: r.Name,
		LinkDomainID: r.LinkKey.DomainID, LinkCode: r.LinkKey.Code, LinkFirstVersion: r.FirstVersion,
		OwnerID: r.Owner.ID, Tag: r.Tag, DomainID: anyDomain,
		TimeZone: r.TimeZone, CreatedAt: r.CreatedAt, ExpiresAt: r.ExpiresAt,
	}
	if r.DomainID != nil {
		row.DomainID = *r.DomainID
	}
	return insertRow(ctx, s.writer, "report_links", row, "")
}

// RemoveReportLink implements reportlink.Store.
func (s *Store) RemoveReportLink(ctx context.Context, id string, makerID int64) (bool, error) {
	const remove = "DELETE FROM report_links WHERE id = ? AND (maker_id = ? OR 0 = ?)"
	removed, err := s.writer.exec(ctx, remove, id, makerID, makerID)
	return removed > 0, err
}
